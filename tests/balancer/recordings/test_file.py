"""A recording as a file."""

import io
from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

import hypothesis
import orjson
import pytest
from hypothesis import strategies as st

from balancer.core.request import SearchRequest, parse
from balancer.recordings import limits, replies
from balancer.recordings.calls import RecordableCall
from balancer.recordings.file import BadFile, as_file, read
from tests.support.recordings import as_client, ask, exported, replay_from

HEADER = b'{"format":"bowen-recording","version":1}'
# Format 1 as it was first written. Never edit these lines: every later release must match and serve them.
SEARCH = (
    b'{"operation":"search","request":{"query":"tides","start_date":"12 days ago","topic":"news"},'
    b'"defaults":{"max_chars":12000},"reply":{"query":"tides","providers":["tavily"],"results":[{"title":"Tides",'
    b'"url":"https://sea.example/","snippet":"The moon\xe2\x80\xa8pulls.","published":null,"score":1.0,'
    b'"providers":["tavily"]}],"notes":[]}}'
)
OTHERS = (
    b'{"operation":"context","request":{"query":"why"},"reply":{"query":"why","text":"[1] Sea","sources":[{"n":1,'
    b'"url":"https://sea.example/","title":"Sea","published":null,"providers":["tavily"],"passages":[{"text":"Moon.",'
    b'"heading":"","score":0.5}]}],"ranker":"lexical","partial":false,"notes":[],"providers":["tavily"],"stale":false}}',
    b'{"operation":"extract","request":{"urls":["https://sea.example/"]},"reply":{"failed":[],"providers":["direct"],'
    b'"notes":[],"results":[{"url":"https://sea.example/","title":"Sea","content":"Salt.","total_chars":5}]}}',
    b'{"operation":"crawl","request":{"url":"https://sea.example/"},"reply":{"failed":[],"providers":["direct"],'
    b'"notes":[],"results":[{"url":"https://sea.example/","title":"Sea","content":"Wet.","total_chars":4}]}}',
    b'{"operation":"map","request":{"url":"https://sea.example/"},"reply":{"failed":[],"providers":["direct"],'
    b'"notes":[],"urls":["https://sea.example/a"]}}',
)
# An answer as it was first written.
ANSWER = (
    b'{"operation":"answer","rules":2,"request":{"query":"why"},"reply":{"query":"why","answer":"Moon.","sources":[]}}'
)


def load(*lines, end=b"\n"):
    return read(io.BytesIO(end.join(lines)), "run.jsonl")


@pytest.mark.fake_clock
async def test_a_file_of_format_1_saved_on_windows_is_served(world, settings):
    await replay_from(world, settings, b"\r\n".join([b"\xef\xbb\xbf" + HEADER, SEARCH, b"", *OTHERS, b""]))
    for path, body, text in [
        ("/compat/tavily/search", {"query": "tides", "topic": "news", "days": 12}, "The moon\u2028pulls."),
        ("/api/v1/context", {"query": "why", "recording": "is ignored"}, "Moon."),
        ("/api/v1/extract", {"urls": "https://sea.example/"}, "Salt."),
        ("/api/v1/crawl", {"url": "https://sea.example/"}, "Wet."),
        ("/api/v1/map", {"url": "https://sea.example/"}, "https://sea.example/a"),
        ("/compat/tavily/search", {"query": "tides", "topic": "news", "days": 13}, "differs in: start_date"),
        ("/api/v1/search", {"query": "why"}, "not recorded in run.jsonl. The nearest recorded call is context"),
    ]:
        assert text in (await world.http.post(path, json=body)).text


def test_a_stored_call_keeps_its_key_whatever_fields_a_release_adds():
    usual = {
        name: field.default for name, field in SearchRequest.model_fields.items() if name not in ("query", "providers")
    }
    for request in ({"query": "tides"}, {"query": "tides", **usual}):
        asked = parse(SearchRequest, request)
        call = RecordableCall.of("search", asked.request, asked.details)
        assert (call.key, call.variant) == ("fe82b47f8e9969bc6f5a888a851a2b27", "44136fa355b3678a1146ad16f7e8649e")


def test_a_field_added_to_a_reply_has_a_default_for_older_recordings():
    def required(kind):
        hints = get_type_hints(kind)
        for each in fields(kind):
            if each.init and each.name not in replies.PER_CALL:
                if each.default is each.default_factory:  # both are MISSING
                    yield each.name
                for inner in get_args(hints[each.name]):
                    yield from (
                        required(inner)
                        if is_dataclass(inner) and inner is not kind and each.default is each.default_factory
                        else ()
                    )

    recorded = b"".join([SEARCH, *OTHERS, ANSWER, b'"error"'])
    assert [
        name
        for kind in get_args(replies.RecordedReply)
        for name in required(kind)
        if f'"{name}"'.encode() not in recorded
    ] == []


@pytest.mark.fake_clock
async def test_the_same_calls_give_the_same_bytes_and_a_new_call_adds_one_line(world):
    simulator = await world.add("tavily")
    await as_client(world)
    for name, queries in {"run": ["a", "c"], "later": ["c", "a"], "more": ["c", "b", "a"]}.items():
        for query in queries:
            await ask(world, query, recording=name, cache=name == "more", headers={"X-Bowen-User": name})
        simulator.behaviour.latency = 0.5
        world.skip(60)
    assert exported("run") == exported("later") == as_file(load(exported("run")))
    header, a, _, c = exported("more").splitlines()
    assert exported("run").splitlines() == [header, a, c] and header == HEADER


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ([], "line 1: the file is empty"),
        ([SEARCH], "line 1: a recording starts with"),
        ([HEADER.replace(b"1", b"2"), b"?"], "line 1: the file has the newer format version 2"),
        ([HEADER.replace(b"1", b"true")], "line 1: a recording starts with"),
        ([HEADER.decode().encode("utf-16")], "line 1: it is not UTF-8"),
        ([HEADER, SEARCH, b"", SEARCH[:-9]], "line 4: it is not JSON"),
        ([HEADER, b"<<<<<<< HEAD"], "line 2: it is not JSON"),
        ([HEADER, b"[]"], "line 2: it is not a JSON object"),
        ([HEADER, HEADER], "line 2: operation must be one of"),
        ([HEADER, SEARCH.replace(b'"reply"', b'"answer"')], "line 2: reply must be a JSON object"),
        ([HEADER, SEARCH.replace(b'{"query"', b'{"q"', 1)], "line 2: request.query is missing"),
        ([HEADER, SEARCH.replace(b"1.0", b'"high"')], "line 2: reply.results.0.score: Input should be a valid number"),
        ([HEADER, SEARCH.replace(b'["tavily"]', b"[]")], "line 2: it is not a search call"),
        ([HEADER, SEARCH.replace(b'"news"', b"[" * 600 + b"]" * 600)], "line 2: it is not a search call"),
        ([HEADER, SEARCH.replace(b"https:", b"javascript:")], "line 2: the reply has a link that is not http"),
        ([HEADER, SEARCH, SEARCH.replace(b"moon", b"sun")], "line 3: it is the call of line 2 with another reply"),
    ],
)
def test_a_bad_file_is_refused_by_line(lines, problem):
    with pytest.raises(BadFile, match=f"^run.jsonl, {problem}"):
        load(*lines)


@pytest.mark.parametrize(("limit", "value"), [("MAX_CALLS", 1), ("MAX_BYTES", len(SEARCH) + 1)])
def test_a_file_over_a_limit_is_refused_by_line(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert len(load(HEADER, SEARCH, end=b"\r\n")) == 1
    with pytest.raises(BadFile, match="line 3: a recording holds at most"):
        load(HEADER, SEARCH, OTHERS[0])


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@hypothesis.settings(max_examples=40)
@hypothesis.given(st.sampled_from([SEARCH, *OTHERS]), st.data())
def test_any_value_anywhere_is_refused_or_can_be_served(line, data):
    whole = part = orjson.loads(line)
    while True:
        place = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[place] and isinstance(part[place], dict | list) and data.draw(st.integers(0, 3))):
            break
        part = part[place]
    part[place] = data.draw(_JSON)
    try:
        [entry] = load(HEADER, orjson.dumps(whole))
    except BadFile:
        return
    assert orjson.dumps(replies.load(entry.call.operation, entry.reply).body())
    assert load(as_file([entry])) == [entry]


def test_an_answer_with_only_its_first_fields_is_read():
    [entry] = load(HEADER, ANSWER)
    assert replies.load("answer", entry.reply).answer == "Moon."


def test_a_passage_recorded_without_a_url_is_served_with_its_sources():
    [entry] = load(HEADER, OTHERS[0])
    [source] = replies.load("context", entry.reply).body()["sources"]
    assert source["passages"][0]["url"] == "https://sea.example/"


def test_a_passage_recorded_without_a_url_is_exported_without_one():
    [entry] = load(HEADER, OTHERS[0])
    assert "url" not in orjson.loads(entry.reply)["sources"][0]["passages"][0]

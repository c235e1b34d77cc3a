import json

import pytest

from bowen.demo.simulators import SIMULATORS
from providers.errors import Outcome, ProviderError
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import answering, query
from tests.support.wire import sender

LLM = ADAPTERS["llm"]


async def parsed(body, status=200, headers=None):
    return await LLM.search(
        query(), Endpoint("http://up.sim", options={"models": "m"}), answering(body, status, headers)
    )


def stream(*frames):
    return "".join(f"data:{each if isinstance(each, str) else json.dumps(each)}\n\n" for each in frames).encode()


def delta(content):
    return {"choices": [{"delta": {"content": content}}]}


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("form", ["chat", "responses"])
@pytest.mark.parametrize("path", ["", "/v1"])
async def test_a_gateway_that_takes_only_ascii_answers_chinese_and_emoji(form, streams, path):
    sim = SIMULATORS["llm"]()
    sim.streams = streams
    endpoint = Endpoint(f"http://up.sim{path}", sim.new_key(), {"models": ["m"], "format": form})
    found = await LLM.search(query("陶瓷 🏺"), endpoint, sender(sim))
    assert found.answer.startswith("A simulated answer about 陶瓷 🏺.")
    assert ([bool(hit.title) for hit in found.hits], found.model, found.notes) == ([True] * 3, "m", [])
    assert sim.calls[0].path.count("/v1") == 1 and sim.calls[0].json["stream"] is False


async def test_sources_of_a_chat_reply_come_from_every_place_once():
    content = (
        "<think>[x](https://no.example/)</think>[1] ([site](https://d.example/Kiln_(oven))) [[2]](https://e.example/)"
    )
    note = {"type": "url_citation", "url_citation": {"url": "https://b.example/", "title": "", "content": "**Hot**"}}
    found = await parsed(
        {
            "choices": [{"message": {"content": content, "annotations": [note]}}],
            "citations": ["https://a.example/", "https://b.example/"],
            "search_results": [
                {"url": "https://a.example/", "title": "A", "date": "2026-03-01"},
                {"url": "https://c.example/"},
            ],
            "usage": {"cost": 0.02},
        }
    )
    assert [hit.url[8:] for hit in found.hits] == [
        "a.example/",
        "b.example/",
        "c.example/",
        "d.example/Kiln_(oven)",
        "e.example/",
    ]
    assert (found.hits[0].title, found.hits[0].published, found.hits[1].snippet) == ("A", "2026-03-01", "Hot")
    assert found.answer.startswith("[1]") and found.cost == 0.02


async def test_sources_of_a_response_come_from_every_place():
    said = {
        "type": "output_text",
        "text": "Hot.",
        "annotations": [{"type": "url_citation", "url": "https://a.example/"}],
    }
    output = [
        {"type": "reasoning", "content": [{"type": "output_text", "text": "Hmm."}]},
        {"type": "web_search_call", "action": {"sources": [{"type": "url", "url": "https://c.example/"}]}},
        {"type": "search_results", "results": [{"url": "https://b.example/"}]},
        {"type": "message", "content": [said]},
    ]
    found = await parsed({"output": output, "error": None})
    assert (found.answer, [hit.url[8] for hit in found.hits]) == ("Hot.", ["a", "b", "c"])


async def test_a_stream_may_hold_the_whole_message_and_any_line_separator():
    whole = json.dumps({"choices": [{"message": {"content": "Cone\u2028six"}}]}, ensure_ascii=False)
    found = await parsed(stream(delta("Co"), whole))
    assert found.answer == "Cone\u2028six"
    assert found.notes == ["The answer cites no source, so it may not come from a search."]


@pytest.mark.parametrize(
    ("body", "status", "outcome"),
    [
        ({"error": {"code": "insufficient_quota"}}, 429, "spent"),
        ({"error": {"type": "insufficient_quota", "code": 401}}, 401, "spent"),
        ({"error": {"message": "用户额度不足"}}, 403, "spent"),
        ({"error": {"message": "Slow down", "code": 429}}, 200, "throttled"),
        ({"error": {"message": "Bad key"}}, 401, "invalid"),
        ({"error": {"message": "No such model"}}, 404, "refused"),
        (stream(delta("Co"), {"error": {"message": "Broke"}}), 200, "outage"),
        (stream(delta("Cut o")), 200, "outage"),
        ({"status": "failed", "output": []}, 200, "outage"),
        ({"choices": [{"message": {"content": None}}]}, 200, "empty"),
        ({"surprise": 1}, 200, "outage"),
        ([], 200, "outage"),
    ],
)
async def test_each_failure_has_its_outcome(body, status, outcome):
    with pytest.raises(ProviderError) as caught:
        await parsed(body, status)
    assert (caught.value.outcome, list(caught.value.by_model)) == (Outcome(outcome), ["m"])


@pytest.mark.parametrize("kind", ["llm", "model"])
@pytest.mark.parametrize(
    ("base_url", "named"),
    [
        ("http://up.sim:8000/api", "http://up.sim:8000/api/v1/chat/completions"),
        ("http://ann:password@up.sim", "http://up.sim/v1/chat/completions"),
        ("http://up.sim/sk-made-up", "http://up.sim/[key]/v1/chat/completions"),
    ],
)
async def test_a_404_names_the_address_without_its_secrets(kind, base_url, named):
    endpoint = Endpoint(base_url, "sk-made-up", {"models": "m"})
    with pytest.raises(ProviderError) as caught:
        await ADAPTERS[kind].search(query(), endpoint, answering({"error": "Not found"}, 404))
    assert caught.value.message.endswith(f"HTTP 404 from {named}: Not found")


@pytest.mark.parametrize(("header", "seconds"), [("1500", 1.5), ("3600000", 3600), ("1e15", 32 * 86400)])
async def test_the_wait_in_milliseconds_wins(header, seconds):
    with pytest.raises(ProviderError) as caught:
        await parsed({}, 429, {"retry-after-ms": header, "retry-after": "9"})
    assert caught.value.retry_after == seconds


@pytest.mark.parametrize(
    ("kind", "options", "advice"),
    [
        ("llm", {}, "models must"),
        ("llm", {"model": "m"}, "no option 'model'"),
        ("llm", {"models": [1]}, "models must"),
        ("llm", {"models": ["m"], "format": ["chat"]}, "format must"),
        ("tavily_mcp", {"auth_header": "X Key"}, "auth_header"),
        ("direct", {"pace": "slow"}, "pace"),
    ],
)
def test_wrong_options_get_advice(kind, options, advice):
    with pytest.raises(ValueError, match=advice):
        ADAPTERS[kind].check_options(options)


async def test_a_gateway_that_refuses_include_is_asked_without_it():
    sim = SIMULATORS["llm"]()
    sim.behaviour.canned = [sim.render_error("refused", 400, "Unknown parameter: include", None)]
    endpoint = Endpoint("http://up.sim", sim.new_key(), {"models": ["m"], "format": "responses"})
    assert (await LLM.search(query(), endpoint, sender(sim))).answer
    assert ["include" in call.json for call in sim.calls] == [True, False]


async def test_an_answer_that_was_cut_short_says_so():
    found = await parsed(stream(delta("Cone six is"), {"choices": [{"delta": {}, "finish_reason": "length"}]}))
    assert found.notes[0] == "The model stopped before the end of its answer."


async def test_thinking_that_never_ends_is_no_answer():
    with pytest.raises(ProviderError):
        await parsed(stream(delta("<think>Let me see"), "[DONE]"))


@pytest.mark.parametrize("streams", [False, True])
async def test_groqs_sources_are_under_its_executed_tools(streams):
    results = [{"url": "https://a.example/", "title": "Kilns", "content": "Hot"}]
    tools = [{"type": "python", "search_results": None}, {"type": "search", "search_results": {"results": results}}]
    said = {"content": "They are hot.", "executed_tools": tools}
    body = stream({"choices": [{"delta": said}]}, "[DONE]") if streams else {"choices": [{"message": said}]}
    found = await parsed(body)
    assert [(hit.url, hit.title, hit.snippet) for hit in found.hits] == [("https://a.example/", "Kilns", "Hot")]

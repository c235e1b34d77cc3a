"""How often `context` holds the answer to a real question, how well it knows when none does, and what it costs."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from balancer.ranking.local.reranker import MODEL_WORKER
from balancer.ranking.service import RankerConfig, Ranking, SourceText
from bench.cpu import total_cpu_seconds
from bench.growth import MAX_GROWTH
from bench.questions import Question, ends_on_a_colon, holds_answer, read_sets
from bench.report import Row
from bench.servers import TOKEN, new_install
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.tavily import TavilySimulator
from pagetext.workers import TEXT_WORKERS
from tests.providers.direct.site import Site

_NEWS = "realtimeqa-2022-23"
_KNOWN_SETS = ("docs", "howto", "manuals", "papers", _NEWS, "chinese", "across")
# For each ranker and known set, the least share of replies that must hold the answer.
REQUIRED = {
    "lexical": dict(zip(_KNOWN_SETS, (0.60, 0.67, 0.85, 0.80, 0.78, 0.79, 0.50), strict=True)),
    "local": dict(zip(_KNOWN_SETS, (0.68, 0.70, 0.87, 0.82, 0.80, 0.79, 0.53), strict=True)),
}

_NOT_IN_ENGLISH = ("chinese", "across")
_MAX_COLONS = _MAX_WEAK = 0.05
_MIN_WEAK_ELSEWHERE = 0.8
_SNIPPET_CHARS = 300
_SECONDS = 120  # so that a busy machine does not change the result
_TIMED_QUESTIONS = 40


def run(path: Path, rankers: Sequence[str] = tuple(REQUIRED)) -> Iterator[Row]:
    sets = read_sets(path)
    for ranker in rankers:
        if problem := asyncio.run(_ranking(ranker).ready(600)):
            yield Row(f"`{ranker}`", f"not measured: {problem}", "a model that loads", False)
            continue
        with _server(ranker) as server:
            for name, questions in sets.items():
                yield _answers(server, name, questions)
            if ranker == "lexical" and len(sets) > 1:
                yield from _weak_elsewhere(server, sets)
        timed = sets.get(_NEWS) or next(iter(sets.values()))
        if all("text" in page for each in timed for page in each["pages"]):
            yield asyncio.run(_cpu(ranker, timed[:_TIMED_QUESTIONS]))
    MODEL_WORKER.stop_workers()


def _answers(server: "_Server", name: str, questions: Sequence[Question]) -> Row:
    max_chars, least = 1000 if name == "chinese" else 2000, REQUIRED[server.ranker].get(name, 0.0)
    replies = [_context(server, each["question"], each["pages"], max_chars) for each in questions]
    hits = [holds_answer(reply["text"], each) for reply, each in zip(replies, questions, strict=True)]
    colons, weak = (
        _share([ends_on_a_colon(each["text"]) for each in replies]),
        _share([each["weak"] for each in replies]),
    )
    return Row(
        f"`{server.ranker}`, {name}, {max_chars:,} characters",
        f"{_share(hits):.3f}; even lines {_share(hits[1::2]):.3f}, odd lines {_share(hits[::2]):.3f}; "
        f"ends on a colon {colons:.3f}; weak {weak:.3f}",
        f"{least:.2f}; {_MAX_COLONS} and {_MAX_WEAK} at most",
        _share(hits) >= least and colons <= _MAX_COLONS and weak <= _MAX_WEAK,
    )


def _weak_elsewhere(server: "_Server", sets: Mapping[str, Sequence[Question]]) -> Iterator[Row]:
    """Asks the questions of each set's odd lines on pages from the other sets, in turn."""
    english, every = [], []
    for name, questions in sets.items():
        others = [each for each in sets if each != name]
        for number, question in enumerate(questions[::2]):
            other = others[number % len(others)]
            pages = sets[other][number % len(sets[other])]["pages"]
            every.append(_context(server, question["question"], pages, 2000)["weak"])
            if name not in _NOT_IN_ENGLISH and other not in _NOT_IN_ENGLISH:
                english.append(every[-1])
    for label, weak in (("another English set's pages", english), ("any other set's pages", every)):
        if weak:
            share, least = _share(weak), _MIN_WEAK_ELSEWHERE
            yield Row(f"Weak, on {label}", f"{share:.3f} of {len(weak)}", f"{least}", share >= least)


def _share(hits: Sequence[bool]) -> float:
    return sum(hits) / max(1, len(hits))


class _Provider(TavilySimulator):
    """Gives the pages of the question that is being asked, in their order."""

    pages: Sequence[Mapping[str, str]] = ()

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        whole = call.json.get("include_raw_content")
        results = [
            {
                "url": each["url"],
                "title": each["title"],
                "content": each.get("text", each["title"])[:_SNIPPET_CHARS],
                "raw_content": each.get("text") if whole else None,
            }
            for each in self.pages[: asked.count]
        ]
        return json_reply({"query": call.query, "results": results})


class _Server(NamedTuple):
    ranker: str
    http: httpx.Client
    provider: _Provider
    site: Any


@contextmanager
def _server(ranker: str) -> Iterator[_Server]:
    with new_install() as install, Site() as site:
        provider = _Provider()
        provider.record = False
        install.config["providers"] = {
            "tavily": {"kind": "tavily", "base_url": install.host.start(provider)},
            "direct": {"timeout": f"{_SECONDS}s"},
        }
        install.config["ranking"] = {"ranker": ranker, "timeout": "60s"}
        install.write_config()
        install.env |= {name: value for name, value in os.environ.items() if name in ("HF_HOME", "HF_HUB_CACHE")}
        http = install.serve(TAVILY_API_KEYS=provider.new_key(), HF_HUB_OFFLINE="1", BOWEN_FETCH_ALLOW="127.0.0.1").http
        http.headers["authorization"] = f"Bearer {TOKEN}"
        yield _Server(ranker, http, provider, site)


def _context(server: _Server, question: str, pages: Sequence[Mapping[str, str]], max_chars: int) -> Any:
    server.provider.pages = [
        each if each.get("text", "").strip() else _on_the_site(server.site, each) for each in pages
    ]
    fields = {"query": question, "max_chars": max_chars, "cache": False, "timeout": _SECONDS}
    reply = server.http.post("/api/v1/context", json=fields, timeout=_SECONDS).raise_for_status().json()
    assert len(reply["text"]) <= max_chars
    # A script that the model cannot read is rightly left to the lexical ranker.
    assert reply["ranker"] == server.ranker or "script" in str(reply["notes"]), reply["notes"]
    return reply


def _on_the_site(site: Any, page: Mapping[str, str]) -> Mapping[str, str]:
    """Puts the page on a loopback site for Bowen to read, so that its own address is never visited."""
    kind = "html" if "html" in page else "plain"
    url = site.add(urlsplit(page["url"]).path, page.get(kind, ""), content_type=f"text/{kind}; charset=utf-8")
    return {"url": url, "title": page["title"]}


def _ranking(ranker: str) -> Ranking:
    return Ranking(RankerConfig(ranker, timeout=_SECONDS))


async def _cpu(ranker: str, questions: Sequence[Question]) -> Row:
    """The CPU of ranking alone, and how it grows when each question is given the pages of ten."""
    ranking = _ranking(ranker)

    async def ms_each(asked: Sequence[tuple[str, list[SourceText]]]) -> float:
        before = total_cpu_seconds(os.getpid())
        for question, pages in asked:
            await ranking.evidence([question], pages, 4000, _SECONDS)
        return 1000 * (total_cpu_seconds(os.getpid()) - before) / len(asked)

    def documents(some: Sequence[Question]) -> list[SourceText]:
        pages = (each for question in some for each in enumerate(question["pages"], 1))
        return [SourceText(page["url"], page["title"], page["text"], None, rank) for rank, page in pages]

    single = [(each["question"], documents([each])) for each in questions]
    tenfold = [
        (questions[at]["question"], documents((2 * [*questions])[at : at + 10])) for at in range(0, len(questions), 10)
    ]
    await ms_each(tenfold)  # starts the workers
    usual, large = await ms_each(single), await ms_each(tenfold)
    TEXT_WORKERS.stop_workers()
    return Row(
        f"`{ranker}`, CPU a question",
        f"{usual:.0f} ms; {large / usual:.1f}x that for ten times the pages",
        f"{MAX_GROWTH}x at most",
        large <= MAX_GROWTH * usual,
    )

"""How often `context` holds the answer to a real question, and what ranking costs.

A file of questions has one JSON object a line, `{question, answer, pages: [{url, title, text}]}`, and may be `.xz`.
"""

import asyncio
import json
import lzma
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from balancer.ranking.local.reranker import MODEL_WORKER
from balancer.ranking.service import Document, RankerConfig, Ranking
from bench.growth import MAX_GROWTH
from bench.report import Row
from bench.servers import TOKEN, new_install
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.tavily import TavilySimulator
from pagetext.workers import TEXT_WORKERS

# For each ranker and `max_chars`, the least share of replies that must hold the answer.
REQUIRED = {"lexical": {2000: 0.76, 4000: 0.85}, "local": {2000: 0.80, 4000: 0.86}}

_SNIPPET_CHARS = 300
_SECONDS = 60  # so that a busy machine does not change the result
_TIMED_QUESTIONS = 40


class Question(NamedTuple):
    text: str
    answer: str
    pages: list[Document]


def run(file: Path, rankers: Sequence[str] = tuple(REQUIRED)) -> Iterator[Row]:
    questions = read_questions(file)
    for ranker in rankers:
        if problem := asyncio.run(_ranking(ranker).ready(600)):
            yield Row(f"`{ranker}`", f"not measured: {problem}", "a model that loads", False)
            continue
        with _server(ranker) as server:
            for max_chars, least in REQUIRED[ranker].items():
                hits = [holds(_context(server, each, max_chars, ranker), each.answer) for each in questions]
                yield Row(
                    f"`{ranker}`, {max_chars:,} characters",
                    f"{_share(hits):.3f}; even lines {_share(hits[1::2]):.3f}, odd lines {_share(hits[::2]):.3f}",
                    f"{least:.2f}",
                    _share(hits) >= least,
                )
        yield asyncio.run(_cpu(ranker, questions[:_TIMED_QUESTIONS]))
    MODEL_WORKER.stop_workers()


def read_questions(file: Path) -> list[Question]:
    with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [
        Question(
            row["question"],
            row["answer"],
            [Document(page["url"], page["title"], page["text"], None, at) for at, page in enumerate(row["pages"], 1)],
        )
        for row in rows
    ]


def holds(text: str, answer: str) -> bool:
    """Whether the answer's words stand in a row in the text."""
    return f" {_words(answer)} " in f" {_words(text)} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold()))


def _share(hits: Sequence[bool]) -> float:
    return sum(hits) / max(1, len(hits))


class _Provider(TavilySimulator):
    """Gives the pages of the question that is being asked, in their order."""

    pages: Sequence[Document] = ()

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        whole = call.json.get("include_raw_content")
        results = [
            {"url": url, "title": title, "content": text[:_SNIPPET_CHARS], "raw_content": text if whole else None}
            for url, title, text in ((each.url, each.title, each.text) for each in self.pages[: asked.count])
        ]
        return json_reply({"query": call.query, "results": results})


class _Server(NamedTuple):
    http: httpx.Client
    provider: _Provider


@contextmanager
def _server(ranker: str) -> Iterator[_Server]:
    with new_install() as install:
        provider = _Provider()
        provider.record = False
        install.config["providers"] = {
            "tavily": {"kind": "tavily", "base_url": install.host.start(provider)},
            "direct": {"enabled": False},  # the pages' addresses are never visited
        }
        install.config["ranking"] = {"ranker": ranker, "timeout": f"{_SECONDS}s"}
        install.write_config()
        install.env |= {name: value for name, value in os.environ.items() if name in ("HF_HOME", "HF_HUB_CACHE")}
        http = install.serve(TAVILY_API_KEYS=provider.new_key(), HF_HUB_OFFLINE="1").http
        http.headers["authorization"] = f"Bearer {TOKEN}"
        yield _Server(http, provider)


def _context(server: _Server, question: Question, max_chars: int, ranker: str) -> str:
    server.provider.pages = question.pages
    fields = {"query": question.text, "max_chars": max_chars, "cache": False}
    reply = server.http.post("/api/v1/context", json=fields).raise_for_status().json()
    assert len(reply["text"]) <= max_chars
    # A script that the model cannot read is rightly left to the lexical ranker.
    assert reply["ranker"] == ranker or "script" in str(reply["notes"]), reply["notes"]
    return str(reply["text"])


def _ranking(ranker: str) -> Ranking:
    return Ranking(RankerConfig(ranker, timeout=_SECONDS))


async def _cpu(ranker: str, questions: Sequence[Question]) -> Row:
    """The CPU of ranking alone, and how it grows when each question is given the pages of ten."""
    ranking = _ranking(ranker)

    async def ms_each(asked: Sequence[Question]) -> float:
        before = _cpu_seconds()
        for each in asked:
            await ranking.evidence([each.text], each.pages, 4000, _SECONDS)
        return 1000 * (_cpu_seconds() - before) / len(asked)

    tenfold = [
        questions[at]._replace(pages=[page for each in (2 * [*questions])[at : at + 10] for page in each.pages])
        for at in range(0, len(questions), 10)
    ]
    await ms_each(tenfold)  # starts the workers
    usual, large = await ms_each(questions), await ms_each(tenfold)
    TEXT_WORKERS.stop_workers()
    return Row(
        f"`{ranker}`, CPU a question",
        f"{usual:.0f} ms; {large / usual:.1f}x that for ten times the pages",
        f"{MAX_GROWTH}x at most",
        large <= MAX_GROWTH * usual,
    )


def _cpu_seconds() -> float:
    """Of this process and its workers, also those that have ended."""
    process = psutil.Process()
    return float(sum(process.cpu_times()[:4]) + sum(sum(each.cpu_times()[:2]) for each in process.children()))

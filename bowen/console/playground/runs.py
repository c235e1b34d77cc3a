"""Runs the playground's requests, and prepares each one's result for the template."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import orjson
from asgiref.sync import async_to_sync
from django.http import HttpRequest

from balancer import pipeline
from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.attempt import Attempt, calls_made
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import Parsed, SearchRequest
from bowen.console.display import timeline
from bowen.console.playground.cited_answer import Stretch, stretches
from bowen.console.playground.errors import headline
from bowen.console.playground.form import SearchForm
from bowen.console.playground.marked_page import MarkedPage, marked_pages
from bowen.console.running import caller_of, gateway_of


@dataclass
class Run:
    request: SearchRequest
    id: str  # of its audit row, or ""
    latency_ms: int
    attempts: Sequence[Attempt]
    reply: SearchReply | ContextReply | AnswerReply | None = None
    error: SearchError | None = None
    finders: list[int] = field(default_factory=list)  # for each result, how many other providers found it
    overlap: list[int | None] = field(default_factory=list)  # results shared with each compared run; None for itself

    @property
    def calls(self) -> Sequence[Attempt]:
        """The provider calls that were made or, if there were none, the skipped attempts, which say why."""
        return calls_made(self.attempts) or self.attempts

    @property
    def outcome(self) -> str:
        """The reply's outcome. With no reply, the last attempt's, or "refused" if there was no attempt."""
        if self.reply:
            return self.reply.outcome
        return self.calls[-1].outcome if self.calls else "refused"

    @property
    def headline(self) -> str:
        return headline(self.error) if self.error else ""

    @property
    def cost(self) -> float:
        return sum(each.cost for each in self.attempts)

    @property
    def timeline(self) -> list[dict[str, Any]]:
        return timeline([asdict(each) for each in self.attempts])

    @property
    def pages(self) -> list[str]:
        """The identity of each result."""
        return [each.identity for each in self.reply.results] if isinstance(self.reply, SearchReply) else []

    @property
    def results(self) -> list[tuple[Any, int]]:
        return list(zip(self.reply.results, self.finders, strict=True)) if isinstance(self.reply, SearchReply) else []

    @property
    def marked_pages(self) -> list[MarkedPage]:
        if not isinstance(self.reply, ContextReply | AnswerReply):
            return []
        return marked_pages(self.request.query, self.reply.sources)

    @property
    def has_pictures(self) -> bool:
        return isinstance(self.reply, SearchReply) and any(each.image for each in self.reply.results)

    @property
    def stretches(self) -> list[Stretch]:
        return stretches(self.reply) if isinstance(self.reply, AnswerReply) else []

    @property
    def unique(self) -> int:
        return self.finders.count(0)

    @property
    def json(self) -> str:
        return orjson.dumps(self.reply and self.reply.body(), option=orjson.OPT_INDENT_2).decode()


def playground(request: HttpRequest) -> dict[str, Any]:
    form = SearchForm(request)
    runs = async_to_sync(_run_all)(request, form) if form.is_valid() else []
    found = [set(run.pages) for run in runs]
    finders = Counter(page for pages in found for page in pages)
    for run, pages in zip(runs, found, strict=True):
        run.finders = [finders[page] - 1 for page in run.pages]
        run.overlap = [None if other is pages else len(pages & other) for other in found]
    return {"form": form, "runs": runs}


async def _run_all(request: HttpRequest, form: SearchForm) -> list[Run]:
    gateway, caller, loop = gateway_of(request), caller_of(request, "playground"), asyncio.get_running_loop()

    async def run(asked: Parsed[Any]) -> Run:
        began = loop.time()
        reply: SearchReply | ContextReply | AnswerReply
        try:
            if isinstance(asked.request, AnswerRequest):
                reply = await pipeline.answer(gateway, asked, caller)
            elif isinstance(asked.request, ContextRequest):
                reply = await pipeline.context(gateway, asked, caller)
            else:
                reply = await pipeline.search(gateway, asked, caller, single_attempt=form.action == "compare")
        except SearchError as error:
            return Run(asked.request, error.call_id, round((loop.time() - began) * 1000), error.attempts, error=error)
        return Run(asked.request, reply.id, reply.latency_ms, reply.attempts, reply)

    return await asyncio.gather(*map(run, form.requests))

"""Runs the playground's request, and prepares its result for the template."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import orjson
from asgiref.sync import async_to_sync
from django.http import HttpRequest

from balancer import pipeline
from balancer.core import trials
from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.attempt import Attempt
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import Parsed, SearchRequest
from bowen.console.display import timeline
from bowen.console.playground.errors import headline
from bowen.console.playground.form import SearchForm
from bowen.console.playground.marking import MarkedPage, Stretch, marked_pages, stretches
from bowen.console.running import caller_of, gateway_of


@dataclass
class Run:
    request: SearchRequest
    id: str  # of its audit row, or ""
    latency_ms: int
    attempts: Sequence[Attempt]
    reply: SearchReply | ContextReply | AnswerReply | None = None
    error: SearchError | None = None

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
    def json(self) -> str:
        return orjson.dumps(self.reply and self.reply.body(), option=orjson.OPT_INDENT_2).decode()


def playground(request: HttpRequest) -> dict[str, Any]:
    form = SearchForm(request)
    return {"form": form, "run": async_to_sync(_run)(request, form.asked) if form.is_valid() else None}


async def _run(request: HttpRequest, asked: Parsed[Any]) -> Run:
    gateway, caller, loop = gateway_of(request), caller_of(request, trials.PLAYGROUND), asyncio.get_running_loop()
    began = loop.time()
    reply: SearchReply | ContextReply | AnswerReply
    try:
        if isinstance(asked.request, AnswerRequest):
            reply = await pipeline.answer(gateway, asked, caller)
        elif isinstance(asked.request, ContextRequest):
            reply = await pipeline.context(gateway, asked, caller)
        else:
            reply = await pipeline.search(gateway, asked, caller)
    except SearchError as error:
        return Run(asked.request, error.call_id, round((loop.time() - began) * 1000), error.attempts, error=error)
    return Run(asked.request, reply.id, reply.latency_ms, reply.attempts, reply)

"""The scheduled job that runs the comparisons started in the admin. It has a gateway of its own while one runs."""

import asyncio
import threading
from contextlib import suppress
from typing import Any

from django.db import Error

from balancer.audit.privacy import redact
from balancer.backoffice.compare import stored
from balancer.backoffice.compare.questions import Question
from balancer.backoffice.compare.runner import Reply, Round, Runner
from balancer.core import trials
from balancer.core.callers import Caller
from balancer.core.config import Config
from balancer.gateway import Gateway
from balancer.models import Comparison
from balancer.models.client import CONSOLE
from balancer.policy.screen import Screen
from pagetext.characters import printable

Status = Comparison.Status

SHUTTING_DOWN = threading.Event()

_RENEW_EVERY = 1.0
_MODEL_SECONDS = 300
_MAX_RESULTS, _MAX_TITLE_CHARS, _MAX_URL_CHARS, _MAX_PASSAGE_CHARS = 10, 150, 500, 600

_running = threading.Lock()  # one at a time, so that the worker's other threads stay free for the other jobs


def run_waiting() -> None:
    if not Comparison.objects.filter(status__in=Comparison.OPEN).exists() or not _running.acquire(blocking=False):
        return
    try:
        stored.end_lapsed()
        if not SHUTTING_DOWN.is_set() and (comparison := stored.claim()):
            asyncio.run(_run_alone(comparison))
    finally:
        _running.release()


async def _run_alone(comparison: Comparison) -> None:
    async with Gateway(sets_gauges=False) as gateway:
        await run(gateway, comparison)


async def run(gateway: Gateway, comparison: Comparison) -> None:
    """Asks a claimed comparison's questions, and stores each one's results as they come."""
    caller = Caller(gateway.clients.named(CONSOLE), trials.COMPARE, comparison.end_user, address=comparison.address)
    runner = Runner(gateway, caller, dict(comparison.providers), comparison.options, comparison.max_cost)
    database, status = gateway.database, str(Status.INTERRUPTED)
    watch = asyncio.create_task(_watch(gateway, comparison, runner))
    try:
        await gateway.ranking.ready(_MODEL_SECONDS)
        while row := await database.run(stored.next_question, comparison):
            question = stored.pending(row)
            # A drawn question goes into the audit as a hash, or erasing the original would leave these copies.
            if not (asked := await runner.ask(question, audit_as_hash=comparison.drawn)):
                break
            screen, config = gateway.screen_of(gateway.clients.named(CONSOLE)), gateway.config
            text = redact(screen.scrubbed(question.text), config)
            shown = _shown(question, asked, screen, config) if config.privacy == "full" else {}
            await database.run(stored.store, row, asked.scores, text, shown, asked.blocked)
        status = Status.DONE if runner.status == Status.RUNNING else runner.status
    finally:
        watch.cancel()
        await database.run(stored.finish, Comparison.objects.filter(pk=comparison.pk), status, runner.problem)


async def _watch(gateway: Gateway, comparison: Comparison, runner: Runner) -> None:
    while not SHUTTING_DOWN.is_set():
        with suppress(Error):  # the next question's own read decides whether the database is gone
            if not await gateway.database.run(stored.renew, comparison):
                return runner.stop(Status.CANCELLED)
        await asyncio.sleep(_RENEW_EVERY)
    return runner.stop(Status.INTERRUPTED)


def _shown(question: Question, asked: Round, screen: Screen, config: Config) -> dict[str, Any]:
    """The texts for the page that shows one question's results side by side."""
    if asked.blocked:
        return {}
    public = {each.id for each in config.providers if not each.private}
    return {
        "answer": screen.scrubbed(" | ".join(question.answers)),
        "url": screen.scrubbed(question.url),
        "refusal": asked.refusal,
        "replies": {str(pk): _shown_reply(reply, asked, is_public=pk in public) for pk, reply in asked.replies.items()},
    }


def _shown_reply(reply: Reply, asked: Round, *, is_public: bool) -> dict[str, Any]:
    """Of a private source it keeps the URLs alone, as the audit does, since a report's readers may not search it."""
    others = {each.identity for other in asked.replies.values() if other is not reply for each in other.results}
    sources = reply.context.sources if reply.context and is_public else ()
    passages = [each for source in sources if not source.private for each in source.passages]
    best = max(passages, key=lambda each: each.score, default=None)
    return {
        "problem": reply.problem,
        "passage": printable(best.text[:_MAX_PASSAGE_CHARS]) if best else "",
        "results": [
            {
                "title": each.title[:_MAX_TITLE_CHARS] if is_public else "",
                "url": each.url if len(each.url) <= _MAX_URL_CHARS else "",
                "only_here": each.identity not in others,
            }
            for each in reply.results[:_MAX_RESULTS]
        ],
    }

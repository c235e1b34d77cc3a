"""One call to one provider with one key, from setting its cost aside to recording how it ended."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from urllib.parse import unquote_plus

import structlog

from balancer.attempts.errand import Delivery, Errand
from balancer.attempts.lanes import Move
from balancer.attempts.purse import Purse
from balancer.attempts.verdict import OUTAGES, Verdict
from balancer.text import complaint
from balancer.trace import Attempt
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.relevance import fold, query_terms

T = TypeVar("T")

_MOST_COMPARED = 2000

log = structlog.get_logger(__name__)


class LiveAttempt(Generic[T]):
    def __init__(self, errand: Errand[T], move: Move, wake: Callable[[], None]) -> None:
        self.move, self.lane, self.key = move, move.lane, move.key
        self.pool = pool = move.lane.pool
        self.verdict = Verdict(errand, pool, move.key, probing=move.probing)
        self.record = Attempt(pool.config.name, Outcome.PROBING, key=move.key.config.mask, role=move.role)
        self.sent_at: float | None = None
        self.delivery: Delivery[T] | None = None
        self.rivalled = False
        self.out_of_credit = False
        self.done = False
        self._errand, self._wake = errand, wake
        self._provider, self._endpoint = pool.config, move.key.config.endpoint
        self._purse = Purse(errand, pool, move.key)
        self._answered = False  # the provider sent a success, and so may have billed it
        self._abandoned = False
        config = move.key.config
        self._turn = errand.services.rates.book(config.scope, config.spacing) if config.spacing else None
        pool.score.in_flight += 1
        move.key.score.in_flight += 1
        self._task = errand.services.spawn(self._run())
        self._task.add_done_callback(self._finish)

    def slow_after(self) -> float:
        job = self._errand.job
        return self.pool.histories[job.profile].slow if job.may_hedge(self._provider) else job.timeout(self._provider)

    def elapsed(self) -> float:
        return 0.0 if self.sent_at is None else asyncio.get_running_loop().time() - self.sent_at

    def abandon(self, outcome: Outcome, detail: str, *, run_on: bool = False) -> None:
        """Close the record now, at the cost set aside: the provider may bill a call that nobody waits for."""
        self._close_record(outcome, detail)
        self._abandoned = True
        if run_on and self.sent_at is None:  # a probe that has yet to leave
            self.record.credits, self.record.cost = self._purse.quote()
            self._errand.trace.append(self.record)
        if not run_on:
            self._task.cancel()

    async def _run(self) -> None:
        errand = self._errand
        if not await self._purse.fill():
            self.out_of_credit = True
            self.lane.done |= self._purse.over_budget  # its free credits, if it had any, were offered first
            return
        if self._turn and not await errand.services.rates.await_turn(self._turn, self.move.patience):
            return
        if not self.verdict.begin():
            return
        self.sent_at = asyncio.get_running_loop().time()
        self.record.started_ms = round((self.sent_at - errand.started) * 1000)
        if not self._abandoned:
            errand.trace.append(self.record)
        self.lane.calls += 1
        timeout = errand.job.timeout(self._provider)
        try:
            async with asyncio.timeout(timeout):
                delivery = await errand.job.run(self._provider, self._endpoint, self._send)
        except TimeoutError:
            self._fail(ProviderError(Outcome.TIMEOUT, f"no reply in {timeout:g} s"))
        except ProviderError as error:
            self._fail(error)
        except Exception as error:  # an adapter's bug costs one attempt, not the search
            log.error("The adapter failed", provider=self._provider.name, cause=type(error).__name__)
            self._fail(ProviderError(Outcome.OUTAGE, f"the adapter failed ({type(error).__name__})"))
        else:
            self._purse.settle(self._purse.credits if delivery.credits is None else delivery.credits, delivery.cost)
            self.verdict.succeed(self.elapsed(), late=self._abandoned)
            self._close_record(Outcome.EMPTY if delivery.empty else Outcome.OK, "")
            self.delivery = delivery

    async def _send(self, call: Call) -> Reply:
        reply = await self._errand.services.open_wire().send(call, self._provider.proxy, self._endpoint.key)
        self._answered |= 200 <= reply.status < 300
        return reply

    def _fail(self, error: ProviderError) -> None:
        if not self._answered and error.outcome is not Outcome.TIMEOUT:
            self._purse.settle(0)
        secret = self._endpoint.key
        detail = complaint(error.message, secret)
        self.verdict.fail(error, complaint(_impersonal(error, self._errand.subject), secret))
        self._close_record(error.outcome, detail)
        self.record.by_model = {model: complaint(why, secret) for model, why in error.by_model.items()} or None

    def _close_record(self, outcome: Outcome, detail: str) -> None:
        if not self._abandoned:
            record = self.record
            record.outcome, record.detail, record.latency_ms = outcome, detail, round(self.elapsed() * 1000)
            record.credits, record.cost = self._purse.credits, self._purse.cost

    def _finish(self, task: "asyncio.Task[Any]") -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("An attempt crashed", provider=self._provider.name, exc_info=error)
            self.lane.done = True
        if self.sent_at is None:
            self._purse.settle(0)
            if self._turn:
                self._errand.services.rates.give_up(self._turn)
        self.pool.score.in_flight -= 1
        self.key.score.in_flight -= 1
        self.verdict.end()
        self.done = True
        self._wake()
        del self._wake  # it leads back to the race, and a cycle would keep the whole search in memory


def _impersonal(error: ProviderError, query: str) -> str:
    """The reason that a breaker or a rest keeps, which operators and other callers see.

    A server's fault can quote any part of the request, and any other error the query in some form of its own. Then
    only the status is kept.
    """

    def quotes_it(text: str) -> bool:
        plain = fold(unquote_plus(text[:_MOST_COMPARED]))
        return any(term in plain for term in query_terms(query[:_MOST_COMPARED]) if len(term.encode()) > 2)

    message = error.message.replace(query, "[query]") if len(query.encode()) > 5 else error.message
    if error.outcome in OUTAGES or quotes_it(message):
        message, statuses = re.subn(r"(?s)(HTTP \d{3}):.*", r"\1", message)
        if not statuses and quotes_it(message):
            return error.outcome.value
    return message

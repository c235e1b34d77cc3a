"""One call to one provider with one key, from setting its cost aside to recording how it ended."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from urllib.parse import unquote_plus

import structlog

from balancer.core.attempt import Attempt
from balancer.core.text import complaint
from balancer.upstream.health_reporter import OUTAGES, HealthReporter
from balancer.upstream.request import AttemptResult, UpstreamRequest
from balancer.upstream.reservation import Reservation
from balancer.upstream.selector import Candidate
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.relevance import fold, query_terms

T = TypeVar("T")

_MAX_COMPARED_CHARS = 2000

log = structlog.get_logger(__name__)


class RunningAttempt(Generic[T]):
    def __init__(self, upstream: UpstreamRequest[T], candidate: Candidate, wake: Callable[[], None]) -> None:
        self.candidate, self.state, self.key = candidate, candidate.state, candidate.key
        self.pool = pool = candidate.state.pool
        self.reporter = HealthReporter(upstream, pool, candidate.key, probing=candidate.probing)
        self.record = Attempt(pool.config.name, Outcome.PROBING, key=candidate.key.config.mask, role=candidate.role)
        self.sent_at: float | None = None
        self.result: AttemptResult[T] | None = None
        self.hedged = False
        self.out_of_credit = False
        self.done = False
        self._upstream, self._wake = upstream, wake
        self._provider, self._endpoint = pool.config, candidate.key.config.endpoint
        self._reservation = Reservation(upstream, pool, candidate.key)
        self._answered = False  # the provider sent a success, and so may have billed it
        self._abandoned = False
        config = candidate.key.config
        self._turn = upstream.runtime.rates.book(config.scope, config.spacing) if config.spacing else None
        pool.score.in_flight += 1
        candidate.key.score.in_flight += 1
        self._task = upstream.runtime.spawn(self._run())
        self._task.add_done_callback(self._finish)

    def slow_after(self) -> float:
        operation = self._upstream.operation
        return (
            self.pool.histories[operation.profile].slow
            if operation.may_hedge(self._provider)
            else operation.timeout(self._provider)
        )

    def elapsed(self) -> float:
        return 0.0 if self.sent_at is None else asyncio.get_running_loop().time() - self.sent_at

    def abandon(self, outcome: Outcome, detail: str, *, run_on: bool = False) -> None:
        """Close the record now, at the cost set aside: the provider may bill a call that nobody waits for."""
        self._close_record(outcome, detail)
        self._abandoned = True
        if run_on and self.sent_at is None:  # a probe that has yet to leave
            self.record.credits, self.record.cost = self._reservation.quote()
            self._upstream.attempts.append(self.record)
        if not run_on:
            self._task.cancel()

    async def _run(self) -> None:
        upstream = self._upstream
        if not await self._reservation.reserve():
            self.out_of_credit = True
            self.state.done |= self._reservation.over_budget  # its free credits, if it had any, were offered first
            return
        if self._turn and not await upstream.runtime.rates.await_turn(self._turn, self.candidate.timeout):
            return
        if not self.reporter.begin():
            return
        self.sent_at = asyncio.get_running_loop().time()
        self.record.started_ms = round((self.sent_at - upstream.started) * 1000)
        if not self._abandoned:
            upstream.attempts.append(self.record)
        self.state.calls += 1
        timeout = upstream.operation.timeout(self._provider)
        try:
            async with asyncio.timeout(timeout):
                result = await upstream.operation.run(self._provider, self._endpoint, self._send)
        except TimeoutError:
            self._fail(ProviderError(Outcome.TIMEOUT, f"no reply in {timeout:g} s"))
        except ProviderError as error:
            self._fail(error)
        except Exception as error:  # an adapter's bug costs one attempt, not the search
            log.error("The adapter failed", provider=self._provider.name, cause=type(error).__name__)
            self._fail(ProviderError(Outcome.OUTAGE, f"the adapter failed ({type(error).__name__})"))
        else:
            self._reservation.commit(
                self._reservation.credits if result.credits is None else result.credits, result.cost
            )
            self.reporter.succeed(self.elapsed(), late=self._abandoned)
            self._close_record(Outcome.EMPTY if result.empty else Outcome.OK, "")
            self.result = result

    async def _send(self, call: Call) -> Reply:
        reply = await self._upstream.runtime.open_transport().send(call, self._provider.proxy, self._endpoint.key)
        self._answered |= 200 <= reply.status < 300
        return reply

    def _fail(self, error: ProviderError) -> None:
        if not self._answered and error.outcome is not Outcome.TIMEOUT:
            self._reservation.commit(0)
        secret = self._endpoint.key
        detail = complaint(error.message, secret)
        self.reporter.fail(error, complaint(_impersonal(error, self._upstream.subject), secret))
        self._close_record(error.outcome, detail)
        self.record.by_model = {model: complaint(why, secret) for model, why in error.by_model.items()} or None

    def _close_record(self, outcome: Outcome, detail: str) -> None:
        if not self._abandoned:
            record = self.record
            record.outcome, record.detail, record.latency_ms = outcome, detail, round(self.elapsed() * 1000)
            record.credits, record.cost = self._reservation.credits, self._reservation.cost

    def _finish(self, task: "asyncio.Task[Any]") -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("An attempt crashed", provider=self._provider.name, exc_info=error)
            self.state.done = True
        if self.sent_at is None:
            self._reservation.commit(0)
            if self._turn:
                self._upstream.runtime.rates.give_up(self._turn)
        self.pool.score.in_flight -= 1
        self.key.score.in_flight -= 1
        self.reporter.end()
        self.done = True
        self._wake()
        del self._wake  # it leads back to the race, and a cycle would keep the whole search in memory


def _impersonal(error: ProviderError, query: str) -> str:
    """The reason that a breaker or a cooldown keeps, which operators and other callers see.

    A server's fault can quote any part of the request, and any other error the query in some form of its own. Then
    only the status is kept.
    """

    def quotes_it(text: str) -> bool:
        plain = fold(unquote_plus(text[:_MAX_COMPARED_CHARS]))
        return any(term in plain for term in query_terms(query[:_MAX_COMPARED_CHARS]) if len(term.encode()) > 2)

    message = error.message.replace(query, "[query]") if len(query.encode()) > 5 else error.message
    if error.outcome in OUTAGES or quotes_it(message):
        message, statuses = re.subn(r"(?s)(HTTP \d{3}):.*", r"\1", message)
        if not statuses and quotes_it(message):
            return error.outcome.value
    return message

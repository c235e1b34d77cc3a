"""One call to one provider with one key, from reserving its cost to recording how it ended."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple

import structlog

from balancer.core.attempt import Attempt
from balancer.core.errors import SearchError
from balancer.core.machine import report_out_of_files
from balancer.core.text import complaint
from balancer.upstream.health_reporter import HealthReporter, reason_without_query
from balancer.upstream.operation import AttemptResult, T
from balancer.upstream.request import UpstreamRequest
from balancer.upstream.reservation import CreditReservation
from balancer.upstream.selector import ProviderCandidate
from fairshare.errors import OutOfFiles, Overloaded, raise_if_out_of_files
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply

log = structlog.get_logger(__name__)


class AttemptEnd(NamedTuple, Generic[T]):
    """How an attempt ended. `SKIPPED` means that no call was made."""

    outcome: Outcome
    result: AttemptResult[T] | None = None
    out_of_credit: bool = False  # the call would exceed the key's monthly limit or a budget
    refusal: SearchError | None = None  # the caller's error, if a budget is spent or this node is overloaded


class RunningAttempt(Generic[T]):
    def __init__(self, upstream: UpstreamRequest[T], candidate: ProviderCandidate) -> None:
        self.candidate, self.key = candidate, candidate.key
        self.pool = pool = candidate.state.pool
        self.reporter = HealthReporter(upstream, pool, candidate.key, probing=candidate.probing)
        self.record = Attempt(pool.config.name, Outcome.PROBING, key=candidate.key.config.mask, role=candidate.role)
        self._upstream = upstream
        self._provider, self._endpoint = pool.config, candidate.key.config.endpoint
        self._reservation = CreditReservation(upstream, pool, candidate.key)
        self._sent_at: float | None = None
        self._answered = False  # the provider sent a success, and so may have billed it
        self._abandoned = False

    def start(self) -> "asyncio.Task[AttemptEnd[T]]":
        """Starts the call as a task.

        Its slot under the key's rate limit is reserved first, so that the next search already sees the longer wait.
        """
        runtime, config = self._upstream.runtime, self.key.config
        self._turn = runtime.rates.book(config.scope, config.spacing) if config.spacing else None
        self.pool.score.in_flight += 1
        self.key.score.in_flight += 1
        self._task = runtime.spawn(self._run())
        # A callback and not a `finally`, which a task that is cancelled before its first step never reaches.
        self._task.add_done_callback(self._release)
        return self._task

    def slow_after(self) -> float:
        """The seconds after which this call counts as slow."""
        operation = self._upstream.operation
        if operation.may_hedge(self._provider):
            return self.pool.histories[operation.profile].slow
        return operation.timeout(self._provider)

    def elapsed(self) -> float:
        return 0.0 if self._sent_at is None else asyncio.get_running_loop().time() - self._sent_at

    def abandon(self, outcome: Outcome, detail: str, *, run_on: bool = False) -> None:
        """Closes the record now, and cancels the call. With `run_on`, the call goes on in the background.

        The reserved cost stays charged, since a provider may bill a call that nobody waits for.
        """
        if self._sent_at is not None and not run_on:
            self._reservation.commit_unfinished()
        self._close_record(outcome, detail)
        self._abandoned = True
        if run_on and self._sent_at is None:  # a probe that has not been sent yet
            self.record.credits, self.record.cost = self._reservation.quote()
            self._upstream.attempts.append(self.record)
        if not run_on:
            self._task.cancel()

    async def _run(self) -> AttemptEnd[T]:
        upstream = self._upstream
        if not await self._reservation.reserve():
            return AttemptEnd(Outcome.SKIPPED, out_of_credit=True, refusal=self._reservation.refusal)
        if self._turn and not await self._turn.wait(self.candidate.timeout):
            return AttemptEnd(Outcome.SKIPPED)
        if not self.reporter.begin():
            return AttemptEnd(Outcome.SKIPPED)
        self._sent_at = asyncio.get_running_loop().time()
        upstream.paced.discard(self._provider.name)
        self.record.started_ms = round((self._sent_at - upstream.started) * 1000)
        if not self._abandoned:
            upstream.attempts.append(self.record)
        timeout = upstream.operation.timeout(self._provider)
        try:
            async with asyncio.timeout(timeout):
                result = await upstream.operation.run(self._provider, self._endpoint, self._send)
            self._reservation.commit_reported(result.credits, result.cost)
        except TimeoutError:
            return self._failed(ProviderError(Outcome.TIMEOUT, f"no reply in {timeout:g} s"))
        except ProviderError as error:
            return self._failed(error)
        except Overloaded as error:
            return self._overloaded(error)
        except Exception as error:  # an adapter's bug costs one attempt, not the search
            try:
                raise_if_out_of_files(error)  # a lazy import may run out of file descriptors: not the adapter's fault
            except OutOfFiles as cause:
                return self._overloaded(cause)
            log.error("The adapter failed", provider=self._provider.name, cause=type(error).__name__)
            return self._failed(ProviderError(Outcome.OUTAGE, f"the adapter failed ({type(error).__name__})"))
        self.reporter.succeed(self.elapsed(), late=self._abandoned)
        outcome = Outcome.EMPTY if result.empty else Outcome.OK
        self._close_record(outcome, "")
        return AttemptEnd(outcome, result)

    def _take_line(self, on_line: Callable[[bytes], None], line: bytes) -> None:
        self._answered = True
        on_line(line)

    async def _send(self, call: Call) -> Reply:
        if call.on_line:
            call = replace(call, on_line=partial(self._take_line, call.on_line))
        reply = await self._upstream.runtime.open_transport().send(call, self._provider.proxy, self._endpoint.key)
        self._answered |= 200 <= reply.status < 300
        return reply

    def _failed(self, error: ProviderError) -> AttemptEnd[T]:
        operation = self._upstream.operation
        if self._answered or error.outcome is Outcome.TIMEOUT or operation.cost_so_far(self._provider):
            self._reservation.commit_unfinished()
        else:
            self._reservation.commit(0)
        reason = reason_without_query(error, self._upstream.subject, sent_other_text=operation.sends_other_text)
        secret = self._endpoint.key
        self.reporter.fail(error, complaint(reason, secret))
        self._close_record(error.outcome, complaint(error.message, secret))
        self.record.by_model = {model: complaint(why, secret) for model, why in error.by_model.items()} or None
        return AttemptEnd(error.outcome)

    def _overloaded(self, error: Overloaded) -> AttemptEnd[T]:
        """Ends a call that failed because this node is overloaded. It does not count against the provider or key."""
        if isinstance(error, OutOfFiles):
            report_out_of_files()
        if not self._answered:
            self._reservation.commit(0)
        self._close_record(Outcome.CANCELLED if self._answered else Outcome.SKIPPED, str(error))
        return AttemptEnd(Outcome.CANCELLED, refusal=SearchError.overloaded(error))

    def _close_record(self, outcome: Outcome, detail: str) -> None:
        if not self._abandoned:
            record = self.record
            record.outcome, record.detail, record.latency_ms = outcome, detail, round(self.elapsed() * 1000)
            record.credits, record.cost = self._reservation.credits, self._reservation.cost

    def _release(self, task: "asyncio.Task[Any]") -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("An attempt crashed", provider=self._provider.name, exc_info=error)
            self._close_record(Outcome.OUTAGE, f"Bowen failed ({type(error).__name__})")
        if self._sent_at is None:
            self._reservation.commit(0)
            if self._turn:
                self._turn.give_up()
        self.pool.score.in_flight -= 1
        self.key.score.in_flight -= 1
        self.reporter.end()

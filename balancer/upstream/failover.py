"""Tries providers and keys until one delivers, the candidates run out, or the deadline passes."""

import asyncio
import math
from collections.abc import Sequence
from typing import Generic, TypeVar

from balancer.routing.pool import Pool
from balancer.upstream.attempt import RunningAttempt
from balancer.upstream.health_reporter import KEY_REFUSALS, OUTAGES
from balancer.upstream.request import AttemptResult, UpstreamRequest
from balancer.upstream.selector import Candidate, CandidateSelector
from providers.errors import Outcome

T = TypeVar("T")

_RETRY_PAUSE = 0.1  # at most, before the same key is called again
_HEDGE_POLL = 0.1


class Failover(Generic[T]):
    def __init__(
        self, upstream: UpstreamRequest[T], route: Sequence[Pool], *, alone: bool = True, single_try: bool = False
    ) -> None:
        """Other races run beside one that is not `alone`. A `frugal` one neither retries nor hedges."""
        self._upstream, self._alone = upstream, alone
        self._retries = 0 if single_try else upstream.routing.retry_count
        self._hedging = upstream.routing.hedge_enabled and not single_try
        self._selector = CandidateSelector(upstream, route)
        self._running: list[RunningAttempt[T]] = []
        self._empties: list[AttemptResult[T]] = []
        self._winner: RunningAttempt[T] | None = None
        self._paused_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.Future[None] | None = None

    async def run(self) -> AttemptResult[T] | None:
        deadline = self._upstream.deadline
        try:
            while True:
                self._collect()
                if self._winner:
                    return self._winner.result
                if self._loop.time() >= deadline - 0.001:
                    self._upstream.timed_out = True
                    break
                # Two providers that find nothing are believed.
                if len(self._empties) >= 2 or (wake_at := self._advance()) is None:
                    break
                await self._sleep(min(wake_at, deadline))
            return self._empties[0] if self._empties else None
        finally:
            self._wind_up()

    def _advance(self) -> float | None:
        """Start what should start now. Gives the time to look again, or None when nothing is left to try."""
        now = self._loop.time()
        if not any(attempt.candidate.role != "probe" for attempt in self._running):
            if now < self._paused_until - 0.001:
                return self._paused_until
            choice = self._selector.choose(may_wait=not self._empties, alone=self._alone and not self._empties)
            if choice.probe:
                self._start(choice.probe)
            if choice.pause is not None:
                return now + max(choice.pause, 0.002)
            if choice.candidate and not (self._running and choice.candidate.role == "last_resort"):
                self._start(choice.candidate)
                self._upstream.runtime.hedges.count_call(now)
            elif not (self._running and self._alone and not self._empties):  # a probe is the last hope
                return None
        return self._hedge(now) if self._hedging else math.inf

    def _hedge(self, now: float) -> float:
        wake_at, hedges = math.inf, self._upstream.runtime.hedges
        for attempt in self._running:  # grows as hedges start, and each may get a hedge in its turn
            if (
                attempt.hedged
                or attempt.candidate.role == "probe"
                or not self._upstream.operation.may_hedge(attempt.pool.config)
            ):
                continue
            overtaken = attempt.reporter.overtaken
            if not overtaken and (wait := attempt.slow_after() - attempt.elapsed()) > 0.001:
                wake_at = min(wake_at, now + wait)
            elif (overtaken or hedges.allows(now)) and (candidate := self._selector.hedge()):
                attempt.hedged = True
                self._start(candidate)
                if not overtaken:
                    hedges.count_hedge(now)
            else:
                wake_at = min(wake_at, now + max(_HEDGE_POLL, attempt.elapsed() / 4))
        return wake_at

    def _start(self, candidate: Candidate) -> None:
        candidate.state.closed_keys.add(candidate.key)
        candidate.state.in_flight += 1
        candidate.state.admitted |= candidate.role in ("turn", "rival")
        candidate.state.pool.watchers.add(self._wake)
        self._running.append(RunningAttempt(self._upstream, candidate, self._wake))

    def _collect(self) -> None:
        for attempt in [each for each in self._running if each.done]:
            self._running.remove(attempt)
            state, key, outcome = attempt.state, attempt.key, attempt.record.outcome
            state.in_flight -= 1
            if attempt.sent_at is None:  # it never left: no credit, no turn, or the key was withdrawn
                if attempt.out_of_credit:
                    state.short_of_credit = True
                else:
                    state.closed_keys.discard(key)
            elif attempt.result:
                state.attribute_failures(key)
                state.done = True
                if attempt.result.empty:
                    self._empties.append(attempt.result)
                else:
                    self._winner = self._winner or attempt
            elif outcome in OUTAGES:
                self._after_outage(attempt)
            elif outcome not in KEY_REFUSALS:
                state.done = True
            elif outcome is Outcome.THROTTLED and key not in state.throttled_keys:
                state.throttled_keys.add(key)
                state.closed_keys.discard(key)
            if attempt.candidate.role == "rival" and not self._winner:
                for slow in self._running:  # its hedge came to nothing, so it may have another
                    slow.hedged = slow is not self._running[-1]

    def _after_outage(self, attempt: RunningAttempt[T]) -> None:
        state, pool, role, runtime = attempt.state, attempt.pool, attempt.candidate.role, self._upstream.runtime
        state.outages += 1
        if role == "probe":  # its own breaker has taken the blame
            return
        only_chance = role == "last_resort" and not state.admitted
        self._selector.last_resort_failed |= only_chance
        state.suspects.append(attempt.reporter)
        state.closed_keys.discard(attempt.key)
        state.failed_keys.add(attempt.key)
        # When every search is failing there, more keys will not help, and another provider may.
        hopeless = pool.outages_in_a_row >= 2 * self._upstream.routing.failure_threshold and len(self._selector.all) > 1
        state.done = state.outages > self._retries or only_chance or hopeless
        sibling = pool.offer(runtime.clock(), state.closed_keys | state.failed_keys)
        if (state.done or not sibling) and not state.in_flight:
            state.attribute_failures()
        if attempt.record.outcome is Outcome.TIMEOUT:
            self._selector.put_last(state)
        elif not (state.done or sibling or pool.is_open(pool.health)):
            self._paused_until = self._loop.time() + runtime.rng.uniform(_RETRY_PAUSE / 2, _RETRY_PAUSE)

    def _wind_up(self) -> None:
        winner, timed_out = self._winner, self._upstream.timed_out
        for attempt in self._running:
            if attempt.record.outcome is not Outcome.PROBING:  # it ended in the same instant
                continue
            if attempt.candidate.role == "probe":
                attempt.abandon(Outcome.PROBING, "still running when the reply left", run_on=True)
                continue
            elapsed = attempt.elapsed()
            # A hedge that merely started later, or a call cut by a short deadline, has shown no fault.
            slow = bool(winner or timed_out) and elapsed >= attempt.slow_after() - 0.002
            detail = f"no reply in {elapsed:.2f} s"
            if slow:
                attempt.reporter.suspect(detail, slow_for=elapsed)
                attempt.state.suspects.append(attempt.reporter)
            if winner:
                # It is billed either way, and only its answer can teach that such calls do take this long.
                attempt.abandon(Outcome.LOST, detail, run_on=slow)
            else:
                attempt.abandon(Outcome.TIMEOUT if timed_out else Outcome.CANCELLED, detail)
        for state in self._selector.all:
            state.pool.watchers.discard(self._wake)
            state.attribute_failures(winner.key if winner and state is winner.state else None)

    async def _sleep(self, until: float) -> None:
        self._alarm = self._loop.create_future()
        timer = self._loop.call_at(until, self._wake)
        try:
            await self._alarm
        finally:
            timer.cancel()

    def _wake(self) -> None:
        if self._alarm and not self._alarm.done():
            self._alarm.set_result(None)

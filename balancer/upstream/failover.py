"""Tries providers and keys until one gives results, the candidates run out, or the deadline passes.

                 +-------- key refused, outage, or a first empty reply --------+
                 v                                                             |
    start --> CHOOSING ---- a key is free ----> CALLING -----------------------+
               |  ^  |                          |  ^  |
               |  |  | every key must wait      +--+  | results, or a second empty reply
               |  |  v                     too slow:  |
               | WAITING                  add a hedge v
               +------------ no candidate ---------> DONE <-- the deadline, from any state

At DONE, the calls that are still running are cancelled or left to finish, and outages are counted against their keys
or providers.
"""

import asyncio
import math
from collections.abc import Sequence
from functools import partial
from typing import Generic

from balancer.core.attempt import HEDGE
from balancer.core.errors import SearchError
from balancer.routing.pool import Pool
from balancer.upstream.attempt import AttemptEnd, RunningAttempt
from balancer.upstream.health_reporter import KEY_REFUSALS, OUTAGES
from balancer.upstream.operation import AttemptResult, T
from balancer.upstream.request import UpstreamRequest, UpstreamResult
from balancer.upstream.selector import CandidateSelector, ProviderCandidate
from providers.errors import Outcome

_RETRY_PAUSE = 0.1  # at most, before the same key is called again
_HEDGE_POLL = 0.1


class Failover(Generic[T]):
    def __init__(
        self,
        upstream: UpstreamRequest[T],
        route: Sequence[Pool],
        *,
        is_last: bool = True,
        single_attempt: bool = False,
        over_budget: bool = False,
        probes: bool = True,
    ) -> None:
        """`is_last`: the search has no other providers to turn to. `single_attempt`: no retry and no hedge.

        Without `probes`, no extra call is made to test an open breaker.
        """
        self._upstream, self._is_last = upstream, is_last
        self._retries = 0 if single_attempt else upstream.routing.retry_count
        self._hedging = upstream.routing.hedge_enabled and not single_attempt
        self._selector = CandidateSelector(upstream, route, over_budget=over_budget, probes=probes)
        self._running: list[RunningAttempt[T]] = []
        self._ended: dict[RunningAttempt[T], AttemptEnd[T]] = {}
        self._hedged: set[RunningAttempt[T]] = set()
        self._results: list[AttemptResult[T]] = []  # all are empty until there is a winner
        self._winner: RunningAttempt[T] | None = None
        self._refusal: SearchError | None = None
        self._overloaded = self._timed_out = False
        self._paused_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.Future[None] | None = None

    async def run(self) -> UpstreamResult[T]:
        """Runs the failover. Returns any empty replies, and the reply with results if there is one."""
        deadline = self._upstream.deadline
        try:
            while True:
                self._collect()
                if self._winner:
                    break
                if self._loop.time() >= deadline - 0.001:
                    self._timed_out = True
                    break
                # Once two providers have found nothing, the search ends as empty.
                if len(self._results) >= 2 or (wake_at := self._advance()) is None:
                    break
                await self._sleep(min(wake_at, deadline))
        finally:
            self._finish()
        return UpstreamResult(self._results, self._timed_out, self._refusal, self._selector.retry_in)

    def _advance(self) -> float | None:
        """Starts any calls that are due. Returns the time of the next check, or None when nothing is left to try."""
        now = self._loop.time()
        # Another provider would fail too on an overloaded node, and cannot take over a reply that has begun.
        if self._overloaded or self._upstream.operation.is_committed:
            return math.inf if self._running else None
        if not any(attempt.candidate.role != "probe" for attempt in self._running):
            if now < self._paused_until - 0.001:
                return self._paused_until
            is_last = self._is_last and not self._results
            choice = self._selector.choose(may_wait=not self._results, is_last=is_last)
            if choice.probe:
                self._start(choice.probe)
            if choice.pause is not None:
                return now + max(choice.pause, 0.002)
            if choice.candidate and not (self._running and choice.candidate.role == "last_resort"):
                self._start(choice.candidate)
                self._upstream.runtime.hedges.count_call(now)
            elif not (self._running and is_last):  # a probe is waited for only when there is nothing else
                return None
        return self._hedge(now) if self._hedging else math.inf

    def _hedge(self, now: float) -> float:
        """Starts a hedge for each slow call, as far as the hedge budget allows. Returns when to check again."""
        wake_at, hedges = math.inf, self._upstream.runtime.hedges
        for attempt in self._running:  # the list grows as hedges start, and a hedge may itself be hedged
            if (
                attempt in self._hedged
                or attempt.candidate.role == "probe"
                or not self._upstream.operation.may_hedge(attempt.pool.config)
            ):
                continue
            overtaken = attempt.reporter.overtaken
            if not overtaken and (wait := attempt.slow_after() - attempt.elapsed()) > 0.001:
                wake_at = min(wake_at, now + wait)
            elif (overtaken or hedges.allows(now)) and (candidate := self._selector.hedge()):
                self._hedged.add(attempt)
                self._start(candidate)
                if not overtaken:
                    hedges.count_hedge(now)
            else:
                wake_at = min(wake_at, now + max(_HEDGE_POLL, attempt.elapsed() / 4))
        return wake_at

    def _start(self, candidate: ProviderCandidate) -> None:
        candidate.state.on_start(candidate.key, candidate.role)
        candidate.state.pool.watchers.add(self._wake)
        self._running.append(attempt := RunningAttempt(self._upstream, candidate))
        attempt.start().add_done_callback(partial(self._on_end, attempt))

    def _on_end(self, attempt: RunningAttempt[T], task: "asyncio.Task[AttemptEnd[T]]") -> None:
        self._ended[attempt] = AttemptEnd(Outcome.CANCELLED) if task.cancelled() or task.exception() else task.result()
        self._wake()

    def _collect(self) -> None:
        """Acts on the attempts that have ended, in the order in which they started."""
        for attempt in [each for each in self._running if each in self._ended]:
            self._running.remove(attempt)
            end, state, key = self._ended.pop(attempt), attempt.candidate.state, attempt.key
            self._refusal = end.refusal or self._refusal
            if end.outcome is Outcome.SKIPPED:
                self._selector.over_budget |= bool(end.refusal)
                state.on_not_sent(key, out_of_credit=end.out_of_credit, over_budget=bool(end.refusal))
            elif end.result:
                state.on_success(key)
                self._results.append(end.result)
                if not end.result.empty:
                    self._winner = self._winner or attempt
            elif end.outcome in OUTAGES:
                self._after_outage(attempt, end.outcome)
            elif end.outcome in KEY_REFUSALS:
                state.on_key_refused(key, end.outcome)
            else:
                self._overloaded |= bool(end.refusal)
                state.on_request_refused()
            if attempt.candidate.role == HEDGE and not self._winner:
                self._hedged = set(self._running[:-1])  # the hedge failed, so the newest call may have another

    def _after_outage(self, attempt: RunningAttempt[T], outcome: Outcome) -> None:
        state, role, pool = attempt.candidate.state, attempt.candidate.role, attempt.pool
        if role == "probe":
            state.on_probe_failed()
            return
        runtime, routing = self._upstream.runtime, self._upstream.routing
        only_chance = role == "last_resort" and not state.admitted
        self._selector.last_resort_failed |= only_chance
        # When every search is failing at this provider, skip the retries: more keys will not help, but another
        # provider may.
        hopeless = pool.outages_in_a_row >= 2 * routing.failure_threshold and len(self._selector.all) > 1
        state.on_outage(attempt.reporter, 0 if only_chance or hopeless else self._retries)
        other_key = state.untried_key(runtime.clock())
        if (state.done or not other_key) and not state.in_flight:
            state.attribute_failures()
        if outcome is Outcome.TIMEOUT:
            self._selector.put_last(state)
        elif not (state.done or other_key or pool.is_open(pool.health)):
            self._paused_until = self._loop.time() + runtime.rng.uniform(_RETRY_PAUSE / 2, _RETRY_PAUSE)

    def _finish(self) -> None:
        """Closes the records of calls that are still running, and counts the outages."""
        winner = self._winner
        for attempt in self._running:
            if attempt.record.outcome is not Outcome.PROBING:  # it ended in the same instant
                continue
            if attempt.candidate.role == "probe":
                attempt.abandon(Outcome.PROBING, "still running when the reply left", run_on=True)
                continue
            elapsed = attempt.elapsed()
            # A hedge that merely started later, or a call cut by a short deadline, has shown no fault.
            slow = bool(winner or self._timed_out) and elapsed >= attempt.slow_after() - 0.002
            detail = f"no reply in {elapsed:.2f} s"
            if slow:
                attempt.reporter.suspect(detail, slow_for=elapsed)
                attempt.candidate.state.suspect(attempt.reporter)
            if winner:
                # Let a slow call finish: it is billed either way, and its latency goes into the hedging history.
                attempt.abandon(Outcome.LOST, detail, run_on=slow)
            else:
                attempt.abandon(Outcome.TIMEOUT if self._timed_out else Outcome.CANCELLED, detail)
        for state in self._selector.all:
            state.pool.watchers.discard(self._wake)
            state.attribute_failures(winner.key if winner and state is winner.candidate.state else None)

    async def _sleep(self, until: float) -> None:
        """Waits until that time, or until an attempt ends or a breaker opens."""
        self._alarm = self._loop.create_future()
        timer = self._loop.call_at(until, self._wake)
        try:
            await self._alarm
        finally:
            timer.cancel()

    def _wake(self) -> None:
        if self._alarm and not self._alarm.done():
            self._alarm.set_result(None)

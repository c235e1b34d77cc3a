"""Tries providers and keys until one delivers, the candidates run out, or the deadline passes."""

import asyncio
import math
from collections.abc import Sequence
from typing import Generic, TypeVar

from balancer.attempts.attempt import LiveAttempt
from balancer.attempts.errand import Delivery, Errand
from balancer.attempts.lanes import Lanes, Move
from balancer.attempts.verdict import KEY_REFUSALS, OUTAGES
from balancer.choosing.pool import Pool
from providers.errors import Outcome

T = TypeVar("T")

_RETRY_PAUSE = 0.1  # at most, before the same key is called again
_RIVAL_POLL = 0.1


class Race(Generic[T]):
    def __init__(self, errand: Errand[T], route: Sequence[Pool], *, alone: bool = True, frugal: bool = False) -> None:
        """Other races run beside one that is not `alone`. A `frugal` one neither retries nor hedges."""
        self._errand, self._alone = errand, alone
        self._retries = 0 if frugal else errand.routing.retry_count
        self._hedging = errand.routing.hedge_enabled and not frugal
        self._lanes = Lanes(errand, route)
        self._running: list[LiveAttempt[T]] = []
        self._empties: list[Delivery[T]] = []
        self._winner: LiveAttempt[T] | None = None
        self._paused_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.Future[None] | None = None

    async def run(self) -> Delivery[T] | None:
        deadline = self._errand.deadline
        try:
            while True:
                self._collect()
                if self._winner:
                    return self._winner.delivery
                if self._loop.time() >= deadline - 0.001:
                    self._errand.timed_out = True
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
        if not any(attempt.move.role != "probe" for attempt in self._running):
            if now < self._paused_until - 0.001:
                return self._paused_until
            choice = self._lanes.choose(may_wait=not self._empties, alone=self._alone and not self._empties)
            if choice.probe:
                self._start(choice.probe)
            if choice.pause is not None:
                return now + max(choice.pause, 0.002)
            if choice.move and not (self._running and choice.move.role == "last_resort"):
                self._start(choice.move)
                self._errand.services.rivals.count_call(now)
            elif not (self._running and self._alone and not self._empties):  # a probe is the last hope
                return None
        return self._hedge(now) if self._hedging else math.inf

    def _hedge(self, now: float) -> float:
        wake_at, rivals = math.inf, self._errand.services.rivals
        for attempt in self._running:  # grows as rivals start, and each may get a rival in its turn
            if attempt.rivalled or attempt.move.role == "probe" or not self._errand.job.may_hedge(attempt.pool.config):
                continue
            overtaken = attempt.verdict.overtaken
            if not overtaken and (wait := attempt.slow_after() - attempt.elapsed()) > 0.001:
                wake_at = min(wake_at, now + wait)
            elif (overtaken or rivals.allows(now)) and (move := self._lanes.rival()):
                attempt.rivalled = True
                self._start(move)
                if not overtaken:
                    rivals.count_rival(now)
            else:
                wake_at = min(wake_at, now + max(_RIVAL_POLL, attempt.elapsed() / 4))
        return wake_at

    def _start(self, move: Move) -> None:
        move.lane.closed_keys.add(move.key)
        move.lane.in_flight += 1
        move.lane.admitted |= move.role in ("turn", "rival")
        move.lane.pool.watchers.add(self._wake)
        self._running.append(LiveAttempt(self._errand, move, self._wake))

    def _collect(self) -> None:
        for attempt in [each for each in self._running if each.done]:
            self._running.remove(attempt)
            lane, key, outcome = attempt.lane, attempt.key, attempt.record.outcome
            lane.in_flight -= 1
            if attempt.sent_at is None:  # it never left: no credit, no turn, or the key was withdrawn
                if attempt.out_of_credit:
                    lane.short_of_credit = True
                else:
                    lane.closed_keys.discard(key)
            elif attempt.delivery:
                lane.lay_blame(key)
                lane.done = True
                if attempt.delivery.empty:
                    self._empties.append(attempt.delivery)
                else:
                    self._winner = self._winner or attempt
            elif outcome in OUTAGES:
                self._after_outage(attempt)
            elif outcome not in KEY_REFUSALS:
                lane.done = True
            elif outcome is Outcome.THROTTLED and key not in lane.throttled_keys:
                lane.throttled_keys.add(key)
                lane.closed_keys.discard(key)
            if attempt.move.role == "rival" and not self._winner:
                for slow in self._running:  # its rival came to nothing, so it may have another
                    slow.rivalled = slow is not self._running[-1]

    def _after_outage(self, attempt: LiveAttempt[T]) -> None:
        lane, pool, role, services = attempt.lane, attempt.pool, attempt.move.role, self._errand.services
        lane.outages += 1
        if role == "probe":  # its own breaker has taken the blame
            return
        only_chance = role == "last_resort" and not lane.admitted
        self._lanes.last_resort_failed |= only_chance
        lane.suspects.append(attempt.verdict)
        lane.closed_keys.discard(attempt.key)
        lane.failed_keys.add(attempt.key)
        # When every search is failing there, more keys will not help, and another provider may.
        hopeless = pool.outages_in_a_row >= 2 * self._errand.routing.failure_threshold and len(self._lanes.all) > 1
        lane.done = lane.outages > self._retries or only_chance or hopeless
        sibling = pool.offer(services.clock(), lane.closed_keys | lane.failed_keys)
        if (lane.done or not sibling) and not lane.in_flight:
            lane.lay_blame()
        if attempt.record.outcome is Outcome.TIMEOUT:
            self._lanes.put_last(lane)
        elif not (lane.done or sibling or pool.tripped(pool.health)):
            self._paused_until = self._loop.time() + services.rng.uniform(_RETRY_PAUSE / 2, _RETRY_PAUSE)

    def _wind_up(self) -> None:
        winner, timed_out = self._winner, self._errand.timed_out
        for attempt in self._running:
            if attempt.record.outcome is not Outcome.PROBING:  # it ended in the same instant
                continue
            if attempt.move.role == "probe":
                attempt.abandon(Outcome.PROBING, "still running when the reply left", run_on=True)
                continue
            elapsed = attempt.elapsed()
            # A rival that merely started later, or a call cut by a short deadline, has shown no fault.
            slow = bool(winner or timed_out) and elapsed >= attempt.slow_after() - 0.002
            detail = f"no reply in {elapsed:.2f} s"
            if slow:
                attempt.verdict.suspect(detail, slow_for=elapsed)
                attempt.lane.suspects.append(attempt.verdict)
            if winner:
                # It is billed either way, and only its answer can teach that such calls do take this long.
                attempt.abandon(Outcome.LOST, detail, run_on=slow)
            else:
                attempt.abandon(Outcome.TIMEOUT if timed_out else Outcome.CANCELLED, detail)
        for lane in self._lanes.all:
            lane.pool.watchers.discard(self._wake)
            lane.lay_blame(winner.key if winner and lane is winner.lane else None)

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

"""One search's view of its providers: what it has tried with each, and what it should try next."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from balancer.attempts.errand import Errand
from balancer.attempts.verdict import LONGEST_REST_AWAITED, Verdict
from balancer.choosing.health import Health
from balancer.choosing.pool import Key, Offer, Pool
from balancer.trace import Attempt, Role
from providers.errors import Outcome

# A turn with a keyed provider is worth this long a wait, even when a keyless engine is free.
_KEYED_PATIENCE = 2.0
_SHARE_OF_TIME_LEFT = 0.9


@dataclass(eq=False, slots=True)
class Lane:
    pool: Pool
    done: bool = False
    admitted: bool = False  # its breaker was closed when this search came, so the search keeps its retries
    calls: int = 0
    in_flight: int = 0
    outages: int = 0
    closed_keys: set[Key] = field(default_factory=set)  # in flight, or of no more use to this search
    failed_keys: set[Key] = field(default_factory=set)  # had an outage: used again only if no sibling is left
    throttled_keys: set[Key] = field(default_factory=set)  # each gets one more call, after its rest
    suspects: list[Verdict] = field(default_factory=list)
    short_of_credit: bool = False
    skipped: bool = False

    def offer(self, now: float) -> Offer | None:
        fresh = self.pool.offer(now, self.closed_keys | self.failed_keys) if self.failed_keys else None
        return fresh if fresh and not fresh.wait else self.pool.offer(now, self.closed_keys)

    def why_not(self, offer: Offer | None) -> str:
        if offer and offer.paced:
            return "waiting for its rate limit"
        if self.short_of_credit:
            return "too few credits are left under its monthly limit"
        return self.pool.benched or "no key is free"

    def lay_blame(self, winner: Key | None = None) -> None:
        """Its outages were their keys' fault if a sibling then succeeded, and else the provider's."""
        while self.suspects:
            verdict = self.suspects.pop()
            if winner is None:
                verdict.blame_provider()
            elif verdict.key is not winner:
                verdict.blame_key()


class Move(NamedTuple):
    lane: Lane
    key: Key
    role: Role = "turn"
    patience: float = 0.0  # for a turn under the key's rate limit
    probing: Health | None = None


class Choice(NamedTuple):
    move: Move | None = None
    probe: Move | None = None  # runs beside the move, and nobody waits for it
    pause: float | None = None  # nothing now; ask again after this long


class Lanes:
    def __init__(self, errand: Errand[Any], route: Sequence[Pool]) -> None:
        self._errand = errand
        self.all = [Lane(pool) for pool in route]
        self.last_resort_failed = False

    def choose(self, *, may_wait: bool, alone: bool) -> Choice:
        """The next call. A search that is not `alone` has other providers working, and never waits on a probe."""
        now = self._errand.services.clock()
        left = (self._errand.deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME_LEFT
        probe: Move | None = None
        soonest: tuple[Lane, Offer] | None = None
        for lane in self._open(now):
            pool = lane.pool
            keyed_soon = soonest and soonest[1].wait <= _KEYED_PATIENCE and not soonest[0].pool.config.adapter.keyless
            if keyed_soon and pool.config.adapter.keyless:
                break
            probe = probe or self._probe(lane, now)
            if pool.tripped(pool.health):
                self._skip(lane, f"breaker open: {pool.health.breaker.reason}")
                continue
            offer = lane.offer(now)
            if offer and not offer.wait:
                if pool.benched:
                    self._skip(lane, f"passed over {pool.benched}")
                return Choice(Move(lane, offer.key), probe)
            self._skip(lane, lane.why_not(offer))
            if not offer or not may_wait:
                continue
            if offer.wait > (left if offer.paced else min(left, LONGEST_REST_AWAITED)):
                self._errand.turn_in = offer.wait
            elif not soonest or offer.wait < soonest[1].wait:
                soonest = lane, offer
        if soonest:
            lane, offer = soonest
            return (
                Choice(Move(lane, offer.key, patience=left), probe) if offer.paced else Choice(None, probe, offer.wait)
            )
        if not alone:
            return Choice(None, probe)
        return Choice(probe or (self._last_resort(now, left) if may_wait else None))

    def rival(self) -> Move | None:
        """Another keyed provider, else a sibling key, else a keyless engine. A rival never waits."""
        now = self._errand.services.clock()
        lanes = [
            lane for lane in self.all if not (lane.done or lane.pool.barred(now) or lane.pool.tripped(lane.pool.health))
        ]
        # Once two calls are slow, any provider that is still untried is a better hope than a sibling.
        crowded = sum(lane.in_flight for lane in self.all) > 1
        for lane in sorted(
            lanes, key=lambda lane: (crowded and lane.in_flight, lane.pool.config.adapter.keyless, lane.calls)
        ):
            # Two slow keys of one provider are enough to suspect the provider.
            if lane.in_flight < 2 and (offer := lane.offer(now)) and not offer.wait:
                return Move(lane, offer.key, "rival")
        return None

    def put_last(self, lane: Lane) -> None:
        self.all.remove(lane)
        self.all.append(lane)

    def _open(self, now: float) -> Iterator[Lane]:
        for lane in self.all:
            adapter = lane.pool.config.adapter
            # A caller past its budget is told so, and not quietly given an engine's results.
            if lane.done or (self._errand.refusal and adapter.keyless and "search" in adapter.operations):
                continue
            if reason := lane.pool.barred(now):
                self._skip(lane, reason)
            else:
                yield lane

    def _probe(self, lane: Lane, now: float) -> Move | None:
        pool = lane.pool
        if pool.tripped(pool.health):
            key = self._any_key(lane, now) if pool.health.breaker.wants_probe(now) and not lane.calls else None
            return Move(lane, key, "probe", probing=pool.health) if key else None
        for key in pool.tripped_keys(now, lane.closed_keys):
            if key.health.breaker.wants_probe(now):
                return Move(lane, key, "probe", probing=key.health)
        return None

    def _last_resort(self, now: float, patience: float) -> Move | None:
        """One call past an open breaker, so that a breaker never fails a search that would have worked."""
        lanes = [lane for lane in self._open(now) if lane.admitted or not (lane.outages or self.last_resort_failed)]
        self._errand.services.rng.shuffle(lanes)
        for lane in lanes:
            if key := self._any_key(lane, now):
                return Move(lane, key, "last_resort")
            if (offer := lane.offer(now)) and offer.paced and offer.wait <= patience:
                return Move(lane, offer.key, "last_resort", patience)
        return None

    @staticmethod
    def _any_key(lane: Lane, now: float) -> Key | None:
        offer = lane.offer(now)
        return (
            offer.key if offer and not offer.wait else next(iter(lane.pool.tripped_keys(now, lane.closed_keys)), None)
        )

    def _skip(self, lane: Lane, reason: str) -> None:
        if not lane.skipped and not lane.calls:
            lane.skipped = True
            since = round((asyncio.get_running_loop().time() - self._errand.started) * 1000)
            self._errand.trace.append(Attempt(lane.pool.config.name, Outcome.SKIPPED, reason, started_ms=since))

"""One search's view of its providers: what it has tried with each, and what it should try next."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from balancer.core.attempt import Attempt, Role
from balancer.routing.health import Health
from balancer.routing.pool import Key, Offer, Pool
from balancer.upstream.health_reporter import MAX_COOLDOWN_AWAITED, HealthReporter
from balancer.upstream.request import UpstreamRequest
from providers.errors import Outcome

# A turn with a keyed provider is worth this long a wait, even when a keyless engine is free.
_MAX_KEYED_WAIT = 2.0
_SHARE_OF_TIME_LEFT = 0.9


@dataclass(eq=False, slots=True)
class ProviderRetryState:
    pool: Pool
    done: bool = False
    admitted: bool = False  # its breaker was closed when this search came, so the search keeps its retries
    calls: int = 0
    in_flight: int = 0
    outages: int = 0
    closed_keys: set[Key] = field(default_factory=set)  # in flight, or of no more use to this search
    failed_keys: set[Key] = field(default_factory=set)  # had an outage: used again only if no sibling is left
    throttled_keys: set[Key] = field(default_factory=set)  # each gets one more call, after its rest
    suspects: list[HealthReporter] = field(default_factory=list)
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
        return self.pool.unavailable_reason or "no key is free"

    def attribute_failures(self, winner: Key | None = None) -> None:
        """Its outages were their keys' fault if a sibling then succeeded, and else the provider's."""
        while self.suspects:
            reporter = self.suspects.pop()
            if winner is None:
                reporter.count_against_provider()
            elif reporter.key is not winner:
                reporter.count_against_key()


class Candidate(NamedTuple):
    state: ProviderRetryState
    key: Key
    role: Role = "turn"
    timeout: float = 0.0  # for a turn under the key's rate limit
    probing: Health | None = None


class Choice(NamedTuple):
    candidate: Candidate | None = None
    probe: Candidate | None = None  # runs beside the move, and nobody waits for it
    pause: float | None = None  # nothing now; ask again after this long


class CandidateSelector:
    def __init__(self, upstream: UpstreamRequest[Any], route: Sequence[Pool]) -> None:
        self._upstream = upstream
        self.all = [ProviderRetryState(pool) for pool in route]
        self.last_resort_failed = False

    def choose(self, *, may_wait: bool, alone: bool) -> Choice:
        """The next call. A search that is not `alone` has other providers working, and never waits on a probe."""
        now = self._upstream.runtime.clock()
        left = (self._upstream.deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME_LEFT
        probe: Candidate | None = None
        soonest: tuple[ProviderRetryState, Offer] | None = None
        for state in self._open(now):
            pool = state.pool
            keyed_soon = soonest and soonest[1].wait <= _MAX_KEYED_WAIT and not soonest[0].pool.config.adapter.keyless
            if keyed_soon and pool.config.adapter.keyless:
                break
            probe = probe or self._probe(state, now)
            if pool.is_open(pool.health):
                self._skip(state, f"breaker open: {pool.health.breaker.reason}")
                continue
            offer = state.offer(now)
            if offer and not offer.wait:
                if pool.unavailable_reason:
                    self._skip(state, f"passed over {pool.unavailable_reason}")
                return Choice(Candidate(state, offer.key), probe)
            self._skip(state, state.why_not(offer))
            if not offer or not may_wait:
                continue
            if offer.wait > (left if offer.paced else min(left, MAX_COOLDOWN_AWAITED)):
                self._upstream.turn_in = offer.wait
            elif not soonest or offer.wait < soonest[1].wait:
                soonest = state, offer
        if soonest:
            state, offer = soonest
            return (
                Choice(Candidate(state, offer.key, timeout=left), probe)
                if offer.paced
                else Choice(None, probe, offer.wait)
            )
        if not alone:
            return Choice(None, probe)
        return Choice(probe or (self._last_resort(now, left) if may_wait else None))

    def hedge(self) -> Candidate | None:
        """Another keyed provider, else a sibling key, else a keyless engine. A hedge never waits."""
        now = self._upstream.runtime.clock()
        states = [
            state
            for state in self.all
            if not (state.done or state.pool.blocked_reason(now) or state.pool.is_open(state.pool.health))
        ]
        # Once two calls are slow, any provider that is still untried is a better hope than a sibling.
        crowded = sum(state.in_flight for state in self.all) > 1
        for state in sorted(
            states, key=lambda state: (crowded and state.in_flight, state.pool.config.adapter.keyless, state.calls)
        ):
            # Two slow keys of one provider are enough to suspect the provider.
            if state.in_flight < 2 and (offer := state.offer(now)) and not offer.wait:
                return Candidate(state, offer.key, "rival")
        return None

    def put_last(self, state: ProviderRetryState) -> None:
        self.all.remove(state)
        self.all.append(state)

    def _open(self, now: float) -> Iterator[ProviderRetryState]:
        for state in self.all:
            adapter = state.pool.config.adapter
            # A caller past its budget is told so, and not quietly given an engine's results.
            if state.done or (self._upstream.refusal and adapter.keyless and "search" in adapter.operations):
                continue
            if reason := state.pool.blocked_reason(now):
                self._skip(state, reason)
            else:
                yield state

    def _probe(self, state: ProviderRetryState, now: float) -> Candidate | None:
        pool = state.pool
        if pool.is_open(pool.health):
            key = self._any_key(state, now) if pool.health.breaker.wants_probe(now) and not state.calls else None
            return Candidate(state, key, "probe", probing=pool.health) if key else None
        for key in pool.open_keys(now, state.closed_keys):
            if key.health.breaker.wants_probe(now):
                return Candidate(state, key, "probe", probing=key.health)
        return None

    def _last_resort(self, now: float, timeout: float) -> Candidate | None:
        """One call past an open breaker, so that a breaker never fails a search that would have worked."""
        states = [
            state for state in self._open(now) if state.admitted or not (state.outages or self.last_resort_failed)
        ]
        self._upstream.runtime.rng.shuffle(states)
        for state in states:
            if key := self._any_key(state, now):
                return Candidate(state, key, "last_resort")
            if (offer := state.offer(now)) and offer.paced and offer.wait <= timeout:
                return Candidate(state, offer.key, "last_resort", timeout)
        return None

    @staticmethod
    def _any_key(state: ProviderRetryState, now: float) -> Key | None:
        offer = state.offer(now)
        return offer.key if offer and not offer.wait else next(iter(state.pool.open_keys(now, state.closed_keys)), None)

    def _skip(self, state: ProviderRetryState, reason: str) -> None:
        if not state.skipped and not state.calls:
            state.skipped = True
            since = round((asyncio.get_running_loop().time() - self._upstream.started) * 1000)
            self._upstream.attempts.append(Attempt(state.pool.config.name, Outcome.SKIPPED, reason, started_ms=since))

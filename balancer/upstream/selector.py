"""Chooses the provider and key for a search's next call."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from balancer.core.attempt import HEDGE, Attempt, Role
from balancer.routing.disclosure import Occasion, why_withheld
from balancer.routing.health import SubjectHealth
from balancer.routing.plan import is_engine
from balancer.routing.pool import Key, Offer, Pool
from balancer.upstream.health_reporter import MAX_COOLDOWN_AWAITED
from balancer.upstream.request import UpstreamRequest
from balancer.upstream.retry_state import ProviderRetryState
from providers.errors import Outcome

# A keyed provider whose cooldown ends within this many seconds is waited for, even if a keyless engine could serve.
_MAX_KEYED_WAIT = 2.0
_SHARE_OF_TIME_LEFT = 0.9


class ProviderCandidate(NamedTuple):
    state: ProviderRetryState
    key: Key
    role: Role = "turn"
    timeout: float = 0.0  # the longest that the call may wait for the key's rate limit
    probing: SubjectHealth | None = None


class Choice(NamedTuple):
    candidate: ProviderCandidate | None = None
    probe: ProviderCandidate | None = None  # runs beside the candidate, and nobody waits for it
    pause: float | None = None  # no call can start yet; choose again after this many seconds


class CandidateSelector:
    def __init__(
        self, upstream: UpstreamRequest[Any], route: Sequence[Pool], *, over_budget: bool, probes: bool
    ) -> None:
        self._upstream, self._probes = upstream, probes
        self.all = [ProviderRetryState(pool) for pool in route]
        self.over_budget = over_budget
        self.last_resort_failed = False
        self.retry_in: float | None = None  # the wait for a rate limit that was too long for the deadline
        self._skipped: set[ProviderRetryState] = set()

    def choose(self, *, may_wait: bool, is_last: bool) -> Choice:
        """Chooses the next call. Only with `is_last` may the candidate be a probe or bypass an open breaker."""
        now = self._upstream.runtime.clock()
        left = (self._upstream.deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME_LEFT
        probe: ProviderCandidate | None = None
        soonest: tuple[ProviderRetryState, Offer] | None = None
        for state in self._remaining(now):
            pool = state.pool
            if is_engine(pool) and soonest and not is_engine(soonest[0].pool) and soonest[1].wait <= _MAX_KEYED_WAIT:
                break
            probe = probe or self._probe(state, now)
            if pool.is_open(pool.health):
                self._skip(state, f"breaker open: {pool.health.breaker.reason}")
                continue
            offer = state.offer(now)
            if offer and not offer.wait:
                if pool.unavailable_reason:
                    self._skip(state, f"passed over {pool.unavailable_reason}")
                return Choice(ProviderCandidate(state, offer.key), probe)
            self._skip(state, state.why_not(offer))
            if offer and offer.paced and not state.outages and not is_engine(pool):
                self._upstream.paced.add(pool.config.name)
            if not offer or not may_wait:
                continue
            if offer.wait > (left if offer.paced else min(left, MAX_COOLDOWN_AWAITED)):
                self.retry_in = offer.wait
            elif not soonest or offer.wait < soonest[1].wait:
                soonest = state, offer
        if soonest:
            state, offer = soonest
            if offer.paced:
                return Choice(ProviderCandidate(state, offer.key, timeout=left), probe)
            return Choice(None, probe, offer.wait)
        if not is_last:
            return Choice(None, probe)
        return Choice(probe or (self._last_resort(now, left) if may_wait else None))

    def hedge(self) -> ProviderCandidate | None:
        """Chooses a hedge that can start now: another provider, else another key. Keyless engines come last."""
        now = self._upstream.runtime.clock()
        states = [
            state
            for state in self.all
            if not (state.done or state.pool.blocked_reason(now) or state.pool.is_open(state.pool.health))
        ]
        # A retry as a hedge would keep the search going, and leave no time for the engine that it may fall back on.
        if any(state.pool.config.name in self._upstream.audience.stand_ins for state in states):
            states = [state for state in states if not state.outages]
        states = [state for state in states if not self._why_withheld(state, "hedge")]
        # Once two calls are slow, any provider that is still untried is more likely to answer than another key.
        crowded = sum(state.in_flight for state in self.all) > 1
        for state in sorted(
            states, key=lambda state: (crowded and state.in_flight, is_engine(state.pool), state.calls)
        ):
            # Two slow keys of one provider are enough to suspect the provider.
            if state.in_flight < 2 and (offer := state.offer(now)) and not offer.wait:
                return ProviderCandidate(state, offer.key, HEDGE)
        return None

    def put_last(self, state: ProviderRetryState) -> None:
        self.all.remove(state)
        self.all.append(state)

    def _remaining(self, now: float) -> Iterator[ProviderRetryState]:
        """The providers that this search may still call, in order."""
        for state in self.all:
            # A caller over its budget gets that error, and not a silent fallback to a keyless engine.
            if state.done or (self.over_budget and is_engine(state.pool)):
                continue
            if reason := state.pool.blocked_reason(now) or self._why_withheld(state, self._occasion()):
                self._skip(state, reason)
            else:
                yield state

    def _occasion(self) -> Occasion:
        """Why the search is turning to another provider."""
        if any(each.outcome is Outcome.EMPTY for each in self._upstream.attempts):
            return "second_opinion"
        return "pace" if self._upstream.paced else "turn"

    def _why_withheld(self, state: ProviderRetryState, occasion: Occasion) -> str:
        return why_withheld(self._upstream.audience, state.pool.config, self._upstream.operation.disclosed(occasion))

    def _probe(self, state: ProviderRetryState, now: float) -> ProviderCandidate | None:
        pool = state.pool
        if not self._probes:
            return None
        if pool.is_open(pool.health):
            key = self._any_key(state, now) if pool.health.breaker.wants_probe(now) and not state.calls else None
            return ProviderCandidate(state, key, "probe", probing=pool.health) if key else None
        for key in pool.open_keys(now, state.closed_keys):
            if key.health.breaker.wants_probe(now):
                return ProviderCandidate(state, key, "probe", probing=key.health)
        return None

    def _last_resort(self, now: float, timeout: float) -> ProviderCandidate | None:
        """Chooses a call that bypasses an open breaker, so that no breaker fails a search that would have worked."""
        states = [
            state for state in self._remaining(now) if state.admitted or not (state.outages or self.last_resort_failed)
        ]
        self._upstream.runtime.rng.shuffle(states)
        for state in states:
            if key := self._any_key(state, now):
                return ProviderCandidate(state, key, "last_resort")
            if (offer := state.offer(now)) and offer.paced and offer.wait <= timeout:
                return ProviderCandidate(state, offer.key, "last_resort", timeout)
        return None

    @staticmethod
    def _any_key(state: ProviderRetryState, now: float) -> Key | None:
        offer = state.offer(now)
        return offer.key if offer and not offer.wait else next(iter(state.pool.open_keys(now, state.closed_keys)), None)

    def _skip(self, state: ProviderRetryState, reason: str) -> None:
        """Records, once, why a provider was skipped."""
        if state not in self._skipped and not state.calls:
            self._skipped.add(state)
            since = round((asyncio.get_running_loop().time() - self._upstream.started) * 1000)
            self._upstream.attempts.append(Attempt(state.pool.config.name, Outcome.SKIPPED, reason, started_ms=since))

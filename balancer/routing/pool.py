"""One provider's runtime state and keys, and the choice of key for its next call."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.health import Subject
from balancer.core.text import counted
from balancer.limits.ledger import Meter
from balancer.limits.periods import month_at
from balancer.routing.health import SubjectHealth
from balancer.routing.hedging import LatencyHistory
from balancer.routing.score import Score
from providers.errors import Outcome

# In a large pool the key is chosen from a random sample, so that choosing is no slower with a thousand keys.
_SAMPLE = 8
_SORT_EVERY = 1.0
_RECOVERY_POLL = 0.05

WORDS = {
    Outcome.INVALID: "rejected",
    Outcome.SPENT: "out of quota",
    Outcome.THROTTLED: "throttled",
    Outcome.BLOCKED: "blocked, and cooling",
    Outcome.RETIRED: "endpoint retired",
}


@dataclass(eq=False, slots=True)
class Key:
    config: KeyConfig
    health: SubjectHealth
    score: Score = field(default_factory=Score)
    urgency: float = 0.0  # allowance left, in credits; 0 when it has none


class Offer(NamedTuple):
    key: Key
    wait: float
    paced: bool = False  # the wait is for the key's rate limit, so the call can queue; not for a cooldown


class Gauges(NamedTuple):
    """A pool's dependencies: usage and rate-limit lookups, the random generator, and a health-change callback."""

    used: Callable[[Meter], float]
    turn_in: Callable[[str], float]
    rng: random.Random
    on_change: Callable[[SubjectHealth], None]


class Pool:
    def __init__(self, config: ProviderConfig, gauges: Gauges) -> None:
        self._gauges = gauges
        self.health = SubjectHealth(Subject(config.id, None), self._changed)
        self.score = Score()
        self.histories: defaultdict[str, LatencyHistory] = defaultdict(LatencyHistory)
        self.outages_in_a_row = 0
        self.unmarked_reasoners: set[str] = set()  # the models that mark only the end of their reasoning
        self.watchers: set[Callable[[], None]] = set()  # callbacks to run when the breaker opens
        self.keys: dict[int, Key] = {}
        self.unavailable_reason = ""  # why some keys are out of use
        self._tiers: tuple[list[Key], list[Key]] = ([], [])
        self._open_keys: list[Key] = []
        self._throttled: list[Key] = []
        self.configure(config, breakers=True)

    def configure(self, config: ProviderConfig, *, breakers: bool) -> None:
        self.config, self.breakers = config, breakers
        known, self.keys = self.keys, {}
        for each in config.keys:
            key = known.get(each.id) or Key(each, SubjectHealth(Subject(config.id, each.id), self._changed))
            key.config = each
            self.keys[each.id] = key
        self.sort_again()

    def sort_again(self) -> None:
        self._sorted_until = -math.inf

    def meter(self, key: Key, now: float) -> Meter:
        period = month_at(now, self.config.reset_timezone, self.config.reset_day)
        return Meter(key.config.scope, period, key.config.monthly_limit)

    def is_open(self, health: SubjectHealth) -> bool:
        return self.breakers and not health.breaker.closed

    def blocked_reason(self, now: float) -> str:
        """Why no call at all may go to this provider, or ""."""
        cooldown = self.health.cooldown
        if not self.config.enabled:
            return "switched off"
        if self.health.breaker.held:
            return "held open by an operator"
        if now < cooldown.until:
            return f"{WORDS[cooldown.state]}: {cooldown.reason}"
        return ""

    def remedy(self, now: float) -> str:
        """When a key comes back, or what an operator must do, if every key is spent or rejected. Otherwise ""."""
        returns = []
        for key in self.keys.values():
            cooldown, limit, meter = key.health.cooldown, key.config.monthly_limit, self.meter(key, now)
            if cooldown.state is Outcome.SPENT or (limit is not None and self._gauges.used(meter) >= limit):
                returns.append(meter.period.end)
            elif cooldown.state is not Outcome.INVALID:
                return ""
        if not returns:
            return "so an operator must replace its key"
        return f"until {datetime.fromtimestamp(min(returns), UTC):%Y-%m-%d %H:%M} UTC, or until an operator adds credit"

    def active_keys(self, now: float) -> int:
        self._sort(now)
        return sum(1 for tier in self._tiers for key in tier if key.config.id and key.health.cooldown.state in _WORKING)

    def offer(self, now: float, exclude: Container[Key]) -> Offer | None:
        """A key that is ready now, else the one with the shortest wait. Keys with allowance left are preferred."""
        self._sort(now)
        rng = self._gauges.rng
        for tier in self._tiers:
            ready = self._ready(rng.sample(tier, _SAMPLE), now, exclude) if len(tier) > _SAMPLE else []
            if ready := ready or self._ready(tier, now, exclude):
                if len(ready) == 1:
                    return Offer(ready[0], 0.0)
                weights = [key.score.weight(now, self.score.latency) * (key.urgency or 1) for key in ready]
                return Offer(rng.choices(ready, weights)[0], 0.0)
        waiting = (*self._tiers[0], *self._tiers[1], *self._throttled)
        offers = (self._offer_of(key, now) for key in waiting if key not in exclude)
        return min(offers, key=lambda offer: offer.wait, default=None)

    def open_keys(self, now: float, exclude: Container[Key]) -> list[Key]:
        """The keys that could take a call now if their breakers were not open."""
        self._sort(now)
        return self._ready(self._open_keys, now, exclude)

    def sharing(self, key: Key) -> list[Key]:
        return [other for other in self.keys.values() if other.config.scope == key.config.scope]

    def _ready(self, keys: Sequence[Key], now: float, exclude: Container[Key]) -> list[Key]:
        return [key for key in keys if key not in exclude and not self._offer_of(key, now).wait]

    def _offer_of(self, key: Key, now: float) -> Offer:
        cooldown = key.health.cooldown
        if now < cooldown.until:
            return Offer(key, cooldown.until - now)
        if (key.score.in_flight and not cooldown.ok) or (self.score.in_flight and not self.health.cooldown.ok):
            return Offer(key, _RECOVERY_POLL)
        return Offer(key, self._gauges.turn_in(key.config.scope) if key.config.spacing else 0.0, paced=True)

    def _sort(self, now: float) -> None:
        if now < self._sorted_until <= now + _SORT_EVERY:
            return
        self._tiers, self._open_keys, self._throttled = ([], []), [], []
        self._sorted_until = min(
            now + _SORT_EVERY, month_at(now, self.config.reset_timezone, self.config.reset_day).end
        )
        counts: Counter[str] = Counter()
        reason = ""
        for key in self.keys.values():
            if why := self._place(key, now):
                counts[why] += 1
                reason = key.health.cooldown.reason or reason
        summary = ", ".join(f"{counted(count, 'key')} {why}" for why, count in counts.items())
        self.unavailable_reason = f"{summary}: {reason}" if reason else summary

    def _place(self, key: Key, now: float) -> str:
        """Sorts the key among the usable or the waiting ones. Gives the reason if it is out of use."""
        cooldown, config = key.health.cooldown, key.config
        if key.health.breaker.held:
            return "held open"
        used = self._gauges.used(self.meter(key, now)) if config.monthly_limit is not None or config.allowance else 0
        if config.monthly_limit is not None and used >= config.monthly_limit:
            return "at the monthly limit"
        if now < cooldown.until:
            self._sorted_until = min(self._sorted_until, cooldown.until)
            if cooldown.state is Outcome.THROTTLED:
                self._throttled.append(key)
            return WORDS[cooldown.state]
        if self.is_open(key.health):
            self._open_keys.append(key)
            return "with an open breaker"
        key.urgency = max(0.0, config.allowance - used)
        self._tiers[0 if key.urgency else 1].append(key)
        return ""

    def _changed(self, health: SubjectHealth) -> None:
        self.sort_again()
        self._gauges.on_change(health)
        if health is self.health and not health.breaker.closed:
            for wake in self.watchers:
                wake()


_WORKING = (Outcome.OK, Outcome.THROTTLED)

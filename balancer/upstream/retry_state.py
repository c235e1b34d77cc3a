"""What one search has tried with one provider."""

from dataclasses import dataclass, field

from balancer.core.attempt import HEDGE, Role
from balancer.routing.pool import Key, Offer, Pool
from balancer.upstream.health_reporter import HealthReporter
from providers.errors import Outcome


@dataclass(eq=False, slots=True)
class ProviderRetryState:
    """What one request has tried at one provider, and whether it may try again."""

    pool: Pool
    done: bool = False  # the search will make no more calls to this provider
    admitted: bool = False  # its breaker was closed at this search's first call, so the search keeps its retries
    calls: int = 0
    in_flight: int = 0
    outages: int = 0
    closed_keys: set[Key] = field(default_factory=set)  # excluded keys: in flight, or of no more use to this search
    _failed_keys: set[Key] = field(default_factory=set)  # had an outage: used again only if no other key is left
    _throttled_keys: set[Key] = field(default_factory=set)  # each gets one more call, after its cooldown
    _suspects: list[HealthReporter] = field(default_factory=list)
    _short_of_credit: bool = False

    def offer(self, now: float) -> Offer | None:
        """The key for the next call, preferring one that has not failed in this search."""
        untried = self.untried_key(now) if self._failed_keys else None
        return untried if untried and not untried.wait else self.pool.offer(now, self.closed_keys)

    def untried_key(self, now: float) -> Offer | None:
        return self.pool.offer(now, self.closed_keys | self._failed_keys)

    def why_not(self, offer: Offer | None) -> str:
        """Why no call can be made now."""
        if offer and offer.paced:
            return "waiting for its rate limit"
        if self._short_of_credit:
            return "too few credits are left under its monthly limit"
        return self.pool.unavailable_reason or "no key is free"

    def on_start(self, key: Key, role: Role) -> None:
        self.closed_keys.add(key)
        self.calls += 1
        self.in_flight += 1
        self.admitted |= role in ("turn", HEDGE)

    def on_not_sent(self, key: Key, *, out_of_credit: bool, over_budget: bool) -> None:
        """Notes that no call was made: credit ran out, the rate-limit wait was too long, or the key became unusable."""
        self.calls -= 1
        self.in_flight -= 1
        self.done |= over_budget  # keys with free credits were offered first, so the others cost as much
        self._short_of_credit |= out_of_credit
        if not out_of_credit:
            self.closed_keys.discard(key)

    def on_success(self, key: Key) -> None:
        self.in_flight -= 1
        self.done = True
        self.attribute_failures(key)

    def on_key_refused(self, key: Key, outcome: Outcome) -> None:
        """Notes that the key was rejected, out of quota or throttled. Trying another key does not count as a retry."""
        self.in_flight -= 1
        if outcome is Outcome.THROTTLED and key not in self._throttled_keys:
            self._throttled_keys.add(key)
            self.closed_keys.discard(key)

    def on_request_refused(self) -> None:
        """Gives up on this provider, after a failure that another key would not fix."""
        self.in_flight -= 1
        self.done = True

    def on_probe_failed(self) -> None:
        """Counts a failed probe as an outage. The probe has already reopened the breaker that it tested."""
        self.in_flight -= 1
        self.outages += 1

    def on_outage(self, reporter: HealthReporter, retries: int) -> None:
        self.in_flight -= 1
        self.outages += 1
        self.done |= self.outages > retries  # a hedge may already have ended the calls to this provider
        self.closed_keys.discard(reporter.key)
        self._failed_keys.add(reporter.key)
        self.suspect(reporter)

    def suspect(self, reporter: HealthReporter) -> None:
        """Keeps an outage for `attribute_failures`."""
        self._suspects.append(reporter)

    def attribute_failures(self, winner: Key | None = None) -> None:
        """Counts each outage against its key if another key then succeeded, and otherwise against the provider."""
        while self._suspects:
            reporter = self._suspects.pop()
            if winner is None:
                reporter.count_against(self.pool.health)
            elif reporter.key is not winner:
                reporter.count_against(reporter.key.health)

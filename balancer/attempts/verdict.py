"""What the end of one call means for its key and its provider."""

from typing import Any

from balancer.attempts.errand import Errand
from balancer.choosing.health import Health
from balancer.choosing.pool import Key, Pool
from balancer.choosing.standing import USUAL_REST
from providers.errors import Outcome, ProviderError

OUTAGES = (Outcome.OUTAGE, Outcome.TIMEOUT)
KEY_REFUSALS = (Outcome.INVALID, Outcome.SPENT, Outcome.THROTTLED)

LONGEST_REST_AWAITED = 10.0

_TOP_UP_PROBE = 3600.0  # where no check can see a top-up, a call looks for it; a refused one is free
_LONGEST_REST = 32 * 86400.0


class Verdict:
    """An outage alone does not show whose fault it is, so the search lays the blame once it knows more."""

    def __init__(self, errand: Errand[Any], pool: Pool, key: Key, probing: Health | None) -> None:
        self._errand, self._pool, self.key, self._probing = errand, pool, key, probing
        self._clock = errand.services.clock
        self._generations = {pool.health: pool.health.breaker.generation, key.health: key.health.breaker.generation}
        self._began = self._clock()
        self._reason = ""
        if probing:
            probing.breaker.begin_probe(self._began, errand.job.timeout(pool.config) + 1)

    @property
    def overtaken(self) -> bool:
        """The provider's breaker opened after this call was chosen."""
        health = self._pool.health
        return self._pool.tripped(health) and health.breaker.generation != self._generations[health]

    def begin(self) -> bool:
        """False if the key went out of use while the call waited for credit or its turn."""
        self._began = now = self._clock()
        pool, health = self._pool, self.key.health
        withdrawn = not pool.config.enabled or pool.keys.get(self.key.config.id) is not self.key
        held = pool.health.breaker.held or health.breaker.held
        resting = now < health.standing.until or now < pool.health.standing.until
        return not (withdrawn or held or resting or self.overtaken)

    def succeed(self, seconds: float, *, late: bool) -> None:
        now, pool, key = self._clock(), self._pool, self.key
        if late:  # slow is not down
            self._generations[key.health] = key.health.breaker.generation
        for health, score in ((pool.health, pool.score), (key.health, key.score)):
            health.standing.succeed(self._began, now)
            health.breaker.succeed(self._generations[health], now)
            score.record(True, now)
            score.took(seconds)
        pool.histories[self._errand.job.profile].add(seconds)
        pool.outages_in_a_row = 0

    def fail(self, error: ProviderError, reason: str) -> None:
        if error.outcome in OUTAGES:
            self.suspect(reason)
            if self._probing:
                self._blame(self._probing)
        elif error.outcome in USUAL_REST or error.outcome is Outcome.SPENT:
            self._rest(error, reason)

    def suspect(self, reason: str, slow_for: float | None = None) -> None:
        self._reason = reason
        if slow_for:
            self.key.score.took(slow_for)
        if self._pool.breakers:
            self._pool.outages_in_a_row += 1
            self.key.score.record(False, self._clock())

    def blame_key(self) -> None:
        self._blame(self.key.health)

    def blame_provider(self) -> None:
        self._blame(self._pool.health)

    def end(self) -> None:
        if self._probing:
            self._probing.breaker.drop_probe(self._clock())

    def _blame(self, health: Health) -> None:
        pool, routing, now = self._pool, self._errand.routing, self._clock()
        if pool.breakers:
            health.breaker.fail(
                self._generations[health], now, self._reason, routing.failure_threshold, routing.cooldown
            )
            if health is pool.health:
                pool.score.record(False, now)

    def _rest(self, error: ProviderError, reason: str) -> None:
        now, pool, key, outcome = self._clock(), self._pool, self.key, error.outcome
        usual = pool.meter(key, now).period.end - now if outcome is Outcome.SPENT else USUAL_REST[outcome]
        if outcome is Outcome.SPENT and not pool.config.adapter.shows_balance:
            usual = min(usual, _TOP_UP_PROBE)
        named = None if outcome is Outcome.INVALID else error.retry_after
        seconds = min(named or usual, _LONGEST_REST)
        # With no key, a long rest is the provider's, where it is stored and shown. A short one is waited out.
        if outcome not in KEY_REFUSALS or (not key.config.id and seconds > LONGEST_REST_AWAITED):
            resting = [pool.health]
        elif outcome is Outcome.INVALID or error.key_only:
            resting = [key.health]
        else:
            resting = [each.health for each in pool.sharing(key)]
        for health in resting:
            health.standing.rest(outcome, reason, seconds, self._began, now)

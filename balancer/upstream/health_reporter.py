"""Applies the outcome of one call to the breakers, cooldowns and scores of its key and provider."""

import re
from typing import Any
from urllib.parse import unquote_plus

from balancer.routing.cooldown import DEFAULT_COOLDOWNS
from balancer.routing.health import SubjectHealth
from balancer.routing.pool import Key, Pool
from balancer.upstream.request import UpstreamRequest
from providers.errors import Outcome, ProviderError
from providers.parsing.relevance import fold, query_terms

OUTAGES = (Outcome.OUTAGE, Outcome.TIMEOUT)
KEY_REFUSALS = (Outcome.INVALID, Outcome.SPENT, Outcome.THROTTLED)

MAX_COOLDOWN_AWAITED = 10.0

_TOP_UP_PROBE = 3600.0  # seconds between tries of a spent key whose provider has no usage endpoint
_MAX_COOLDOWN = 32 * 86400.0
_MAX_COMPARED_CHARS = 2000


class HealthReporter:
    """Records one call's outcome in the health of its key and provider.

    An outage does not show whether the key or the provider is at fault. `suspect` notes it, and the search calls
    `count_against` with the health of one of them once it has seen how the other keys did.
    """

    def __init__(self, upstream: UpstreamRequest[Any], pool: Pool, key: Key, probing: SubjectHealth | None) -> None:
        self._upstream, self._pool, self.key, self._probing = upstream, pool, key, probing
        self._clock = upstream.runtime.clock
        self._generations = {pool.health: pool.health.breaker.generation, key.health: key.health.breaker.generation}
        self._began = self._clock()
        self._reason = ""
        if probing:
            probing.breaker.begin_probe(self._began, upstream.operation.timeout(pool.config) + 1)

    @property
    def overtaken(self) -> bool:
        """Whether the provider's breaker opened after this call was chosen."""
        health = self._pool.health
        return self._pool.is_open(health) and health.breaker.generation != self._generations[health]

    def begin(self) -> bool:
        """Marks the call as started. False if the key or its provider became unusable while it waited."""
        self._began = now = self._clock()
        pool, health = self._pool, self.key.health
        withdrawn = not pool.config.enabled or pool.keys.get(self.key.config.id) is not self.key
        held = pool.health.breaker.held or health.breaker.held
        cooling = now < health.cooldown.until or now < pool.health.cooldown.until
        return not (withdrawn or held or cooling or self.overtaken)

    def succeed(self, seconds: float, *, late: bool) -> None:
        now, pool, key = self._clock(), self._pool, self.key
        if late:
            # The search gave up on this call, but its answer shows that the key works. Taking the breaker's current
            # generation lets this success close it, even if it opened while the call ran.
            self._generations[key.health] = key.health.breaker.generation
        for health, score in ((pool.health, pool.score), (key.health, key.score)):
            health.cooldown.succeed(self._began, now)
            health.breaker.succeed(self._generations[health], now)
            health.note_success()
            score.record(True, now)
            score.took(seconds)
        pool.histories[self._upstream.operation.profile].add(seconds)
        pool.outages_in_a_row = 0

    def fail(self, error: ProviderError, reason: str) -> None:
        if error.outcome in OUTAGES:
            self.suspect(reason)
            if self._probing:
                self.count_against(self._probing)
        elif error.outcome in DEFAULT_COOLDOWNS or error.outcome is Outcome.SPENT:
            self._start_cooldown(error, reason)

    def suspect(self, reason: str, slow_for: float | None = None) -> None:
        self._reason = reason
        if slow_for:
            self.key.score.took(slow_for)
        if self._pool.breakers:
            self._pool.outages_in_a_row += 1
            self.key.score.record(False, self._clock())

    def end(self) -> None:
        if self._probing:
            self._probing.breaker.drop_probe(self._clock())

    def count_against(self, health: SubjectHealth) -> None:
        pool, routing, now = self._pool, self._upstream.routing, self._clock()
        if pool.breakers:
            health.breaker.fail(
                self._generations[health], now, self._reason, routing.failure_threshold, routing.cooldown
            )
            if health is pool.health:
                pool.score.record(False, now)

    def _start_cooldown(self, error: ProviderError, reason: str) -> None:
        now, pool, key, outcome = self._clock(), self._pool, self.key, error.outcome
        usual = pool.meter(key, now).period.end - now if outcome is Outcome.SPENT else DEFAULT_COOLDOWNS[outcome]
        if outcome is Outcome.SPENT and not pool.config.adapter.shows_balance:
            usual = min(usual, _TOP_UP_PROBE)
        named = None if outcome is Outcome.INVALID else error.retry_after
        seconds = min(named or usual, _MAX_COOLDOWN)
        # A provider with no key has only a placeholder key, whose cooldown is not stored or shown. So a long cooldown
        # goes on the provider. A short one stays on the placeholder, and searches wait for it to end.
        if outcome not in KEY_REFUSALS or (not key.config.id and seconds > MAX_COOLDOWN_AWAITED):
            cooling = [pool.health]
        elif outcome is Outcome.INVALID or error.key_only:
            cooling = [key.health]
        else:
            cooling = [each.health for each in pool.sharing(key)]
        for health in cooling:
            health.cooldown.start(outcome, reason, seconds, self._began, now)


def reason_without_query(error: ProviderError, query: str, *, sent_other_text: bool = False) -> str:
    """The error's message with the query taken out, for a breaker or cooldown that other people can see.

    A server error can quote any part of the request, so the text after its HTTP status is dropped. So is that of any
    other message that holds a word of the query; if it has no status, the outcome's name replaces it. With
    `sent_other_text`, such as a conversation, nothing after a status is kept.
    """

    def quotes_it(text: str) -> bool:
        plain = fold(unquote_plus(text[:_MAX_COMPARED_CHARS]))
        return any(term in plain for term in query_terms(query[:_MAX_COMPARED_CHARS]) if len(term.encode()) > 2)

    message = error.message.replace(query, "[query]") if len(query.encode()) > 5 else error.message
    if sent_other_text or error.outcome in OUTAGES or quotes_it(message):
        message, statuses = re.subn(r"(?s)(HTTP \d{3}):.*", r"\1", message)
        if not statuses and quotes_it(message):
            return error.outcome.value
    return message

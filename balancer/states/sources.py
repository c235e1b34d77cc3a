"""Computes provider and key states, from the database (`StoredStates`) or from process memory (`live_states`)."""

import time
from functools import cache

from balancer.core.health import Subject
from balancer.gateway import Gateway
from balancer.limits.ledger import Meter
from balancer.limits.periods import Period
from balancer.models import Breaker, Usage
from balancer.models.usage import MICRO
from balancer.states.rules import Condition, Facts, not_loaded, of_health, states_of
from balancer.storage.health_rows import load_health
from balancer.storage.loading import load_config
from providers.models import ApiKey, Provider


class StoredStates:
    """A snapshot of every provider's and key's state. It queries the database, so reuse it for all rows of a list."""

    def __init__(self) -> None:
        self.config = config = load_config()
        used_in = cache(_used_in)
        self.facts = Facts(
            load_health(),
            lambda scope, period: used_in(scope.partition(":")[0], period).get(scope, 0),
            config.routing.breaker_enabled,
            time.time(),
        )
        self._by_provider = {each.id: states_of(each, self.facts) for each in config.providers}

    def of(self, row: Provider | ApiKey | Breaker) -> Condition:
        if isinstance(row, Breaker):
            return self.of(row.key or row.provider)
        if not row.enabled:
            return Condition("disabled")
        states = self._by_provider.get(row.provider_id if isinstance(row, ApiKey) else row.pk)
        state = states and (states.keys.get(row.pk) if isinstance(row, ApiKey) else states.provider)
        return state or not_loaded()

    def needs_reset(self, row: Provider | ApiKey | Breaker) -> bool:
        if isinstance(row, Breaker):
            return self.needs_reset(row.key or row.provider)
        subject = Subject(row.provider_id, row.pk) if isinstance(row, ApiKey) else Subject(row.pk, None)
        return of_health(subject, self.facts).code != "ok"


def _used_in(unit: str, period: str) -> dict[str, float]:
    rows = Usage.objects.filter(period=period, scope__startswith=unit)
    return {scope: used / MICRO for scope, used in rows.values_list("scope", "used")}


def live_states(gateway: Gateway) -> dict[str, Condition]:
    """Each provider's state, by provider name. It reads only memory, so it works while the database is down."""
    facts = live_facts(gateway)
    return {name: states_of(pool.config, facts).provider for name, pool in gateway.pools.by_name.items()}


def live_facts(gateway: Gateway) -> Facts:
    pools, runtime = gateway.pools.by_name, gateway.runtime
    healths = [pool.health for pool in pools.values()]
    healths += [key.health for pool in pools.values() for key in pool.keys.values() if key.config.id]
    return Facts(
        {health.subject: health.stored() for health in healths},
        lambda scope, period: runtime.ledger.used(Meter(scope, Period(period, 0, 0), None)),
        gateway.config.routing.breaker_enabled,
        runtime.clock(),
    )

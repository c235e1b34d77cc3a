"""Every provider at run time. What each has learnt outlives changes to the configuration."""

import random
from collections.abc import Callable, Mapping
from dataclasses import replace

from balancer.core.config import Config
from balancer.core.health import StoredHealth, Subject
from balancer.limits.ledger import Meter
from balancer.routing.health import Health
from balancer.routing.pool import Gauges, Pool


class Pools:
    def __init__(self, used: Callable[[Meter], float], turn_in: Callable[[str], float], rng: random.Random) -> None:
        self.by_name: dict[str, Pool] = {}
        self.unsaved: set[Health] = set()
        self._gauges = Gauges(used, turn_in, rng, self.unsaved.add)

    def configure(self, config: Config) -> None:
        known = {pool.config.id: pool for pool in self.by_name.values()}
        self.by_name = {}
        for provider in config.providers:
            pool = known.pop(provider.id) if provider.id in known else Pool(provider, self._gauges)
            self.by_name[provider.name] = pool
            pool.configure(provider, breakers=config.routing.breaker_enabled)
        for deleted in known.values():  # searches in flight still hold it
            deleted.configure(replace(deleted.config, enabled=False), breakers=False)

    def adopt(self, stored: Mapping[Subject, StoredHealth]) -> None:
        for pool in self.by_name.values():
            for health in (pool.health, *(key.health for key in pool.keys.values())):
                if health.subject in stored:
                    health.adopt(stored[health.subject])
            pool.sort_again()

    def searching(self, topic: str) -> list[Pool]:
        """Those that are offering searches of this topic."""
        return [pool for pool in self.offering("search") if topic in pool.config.adapter.topics]

    def offering(self, *operations: str) -> list[Pool]:
        """The providers that are switched on, have a key if they need one, and do any of these operations."""
        return [
            pool
            for pool in self.by_name.values()
            if pool.config.enabled and pool.keys and not pool.config.adapter.operations.isdisjoint(operations)
        ]

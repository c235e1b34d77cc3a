"""The pools of all providers. Their health and latency data survive configuration reloads."""

import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from balancer.core.callers import ClientConfig
from balancer.core.config import Config
from balancer.core.health import StoredHealth, Subject
from balancer.limits.ledger import Meter
from balancer.routing.health import SubjectHealth
from balancer.routing.pool import Gauges, Pool
from balancer.routing.private_sources import PrivateSources


class Pools:
    def __init__(self, used: Callable[[Meter], float], turn_in: Callable[[str], float], rng: random.Random) -> None:
        self.by_name: dict[str, Pool] = {}
        self.unsaved: set[SubjectHealth] = set()
        self.private_sources = PrivateSources()
        self._offering: dict[tuple[str, ...], tuple[Pool, ...]] = {}  # by operations; every search asks
        self._gauges = Gauges(used, turn_in, rng, self.unsaved.add)

    def configure(self, config: Config) -> None:
        known = {pool.config.id: pool for pool in self.by_name.values()}
        self.by_name, self._offering = {}, {}
        self.private_sources.configure(config.providers)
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

    def bring_forward(self, seconds: float) -> None:
        for pool in self.by_name.values():
            for health in (pool.health, *(key.health for key in pool.keys.values())):
                health.bring_forward(seconds)
            pool.sort_again()

    def searching(self, topic: str) -> list[Pool]:
        """The ready, non-private providers that can search this topic."""
        return [pool for pool in self.offering("search") if topic in pool.config.adapter.topics]

    def ready(self, *operations: str) -> list[Pool]:
        """The providers that are switched on, have a key if they need one, and do any of these operations."""
        return [
            pool
            for pool in self.by_name.values()
            if pool.config.enabled and pool.keys and not pool.config.adapter.operations.isdisjoint(operations)
        ]

    def offering(self, *operations: str) -> tuple[Pool, ...]:
        """The ready providers that are not private, so a call may use them without naming them."""
        if operations not in self._offering:
            self._offering[operations] = tuple(pool for pool in self.ready(*operations) if not pool.config.private)
        return self._offering[operations]

    def nameable_by(self, client: ClientConfig, *operations: str) -> list[Pool]:
        return [pool for pool in self.ready(*operations) if self.permits(client, pool.config.name)]

    def permits(self, client: ClientConfig, name: str) -> bool:
        return client.may_use(name) and (name in client.private_providers or not self.is_private(name))

    def is_private(self, name: str) -> bool:
        return name in self.by_name and self.by_name[name].config.private

    def names_a_private(self, client: ClientConfig, names: Iterable[str]) -> bool:
        """Whether any name is a private provider. A deleted one counts while the client still lists it as private."""
        listed = client.private_providers | client.lapsed_providers
        for name in names:
            pool = self.by_name.get(name) or self.by_name.get(name.lower())
            if pool.config.private if pool else name.lower() in map(str.lower, listed):
                return True
        return False

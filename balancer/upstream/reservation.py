"""What one call may cost: set aside before it is made, and corrected once it ends."""

from typing import Any

from balancer.limits.ledger import Meter
from balancer.routing.pool import Key, Pool
from balancer.upstream.request import UpstreamRequest


class Reservation:
    def __init__(self, upstream: UpstreamRequest[Any], pool: Pool, key: Key) -> None:
        self._upstream, self._pool, self._key = upstream, pool, key
        self._meter = pool.meter(key, upstream.runtime.clock())
        self._budgets: list[Meter] = []
        self._free = 0.0
        self.credits = self.cost = 0.0
        self.over_budget = False

    async def reserve(self) -> bool:
        """False when the key's limit or a budget has no room. What was taken stays until `settle`."""
        upstream, ledger, key = self._upstream, self._upstream.runtime.ledger, self._key
        credits = upstream.operation.credits(self._pool.config)
        if not await ledger.take(self._meter, credits):
            self._pool.sort_again()
            return False
        self.credits, used = credits, ledger.used(self._meter)
        self._free = max(0.0, (key.config.free_credits or 0) - (used - credits))
        if key.urgency and used >= key.config.allowance:
            self._pool.sort_again()
        self.cost = self._priced(credits, None)
        for budget in upstream.budgets:
            if not await ledger.take(budget.meter, self.cost):
                upstream.refusal, self.over_budget = budget.refusal(upstream.runtime.clock()), True
                return False
            self._budgets.append(budget.meter)
        return True

    def quote(self) -> tuple[float, float]:
        """The credits that `fill` takes, and their cost."""
        credits = self._upstream.operation.credits(self._pool.config)
        return credits, self._priced(credits, None)

    def commit(self, credits: float, reported_cost: float | None = None) -> None:
        ledger, cost = self._upstream.runtime.ledger, self._priced(credits, reported_cost)
        if credits != self.credits:
            ledger.give_back(self._meter, self.credits - credits)
            if self._meter.limit is not None:
                self._pool.sort_again()
        if cost != self.cost:
            for meter in self._budgets:
                ledger.give_back(meter, self.cost - cost)
        self.credits, self.cost = credits, cost

    def _priced(self, credits: float, reported_cost: float | None) -> float:
        """The operator's price, else what the provider says it charged, else the list price."""
        provider = self._pool.config
        price = provider.price
        if price is None:
            price = reported_cost / credits if reported_cost is not None and credits else provider.adapter.price
        return round(max(0.0, credits - self._free) * price, 6)

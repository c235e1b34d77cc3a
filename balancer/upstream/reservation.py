"""What one call may cost: reserved before the call is made, and corrected once it ends."""

from typing import Any

import structlog

from balancer.core.errors import SearchError
from balancer.limits.ledger import Meter
from balancer.routing.pool import Key, Pool
from balancer.routing.prices import cost_of, free_credits_left
from balancer.upstream.request import UpstreamRequest
from providers.errors import Outcome, ProviderError

# A provider may charge more than its price list says, but a report past this is a fault, and would empty a budget.
_MAX_TIMES_THE_ESTIMATE = 10
_MAX_UNLISTED_COST = 1.0  # US dollars a call, where the list price gives no useful bound

log = structlog.get_logger(__name__)


class CreditReservation:
    def __init__(self, upstream: UpstreamRequest[Any], pool: Pool, key: Key) -> None:
        self._upstream, self._pool, self._key = upstream, pool, key
        self._meter = pool.meter(key, upstream.runtime.clock())
        self._budgets: list[Meter] = []
        self._free = 0.0
        self._most_cost = upstream.operation.most_cost(pool.config)
        self.credits = self.cost = 0.0
        self.refusal: SearchError | None = None  # set when the call would exceed a budget

    async def reserve(self) -> bool:
        """Reserves the most that the call can cost. Returns False if that would exceed the key's limit or a budget.

        Either way, whatever was reserved stays reserved until `commit`.
        """
        upstream, ledger, key = self._upstream, self._upstream.runtime.ledger, self._key
        credits = upstream.operation.credits(self._pool.config)
        if not await ledger.take(self._meter, credits):
            self._pool.sort_again()
            return False
        self.credits, used = credits, ledger.used(self._meter)
        self._free = free_credits_left(key.config, used - credits)
        if key.urgency and used >= key.config.allowance:
            self._pool.sort_again()
        self.cost = self._priced(credits, None)
        for budget in upstream.budgets:
            if not await ledger.take(budget.meter, self.cost):
                self.refusal = budget.refusal(upstream.runtime.clock())
                return False
            self._budgets.append(budget.meter)
        return True

    def quote(self) -> tuple[float, float]:
        """The credits that `reserve` would take, and their cost."""
        credits = self._upstream.operation.credits(self._pool.config)
        return credits, self._priced(credits, None)

    def commit_reported(self, credits: float | None, cost: float | None) -> None:
        """Commits what the provider says it charged, within bounds. Raises ProviderError if that is not a number."""
        most = _MAX_TIMES_THE_ESTIMATE * max(self.credits, 1)
        credits = self._bounded("credits", credits, most)
        listed = max(most * self._pool.config.adapter.price, _MAX_TIMES_THE_ESTIMATE * (self._most_cost or 0))
        cost = self._bounded("cost", cost, max(listed, _MAX_UNLISTED_COST))
        self.commit(self.credits if credits is None else credits, cost)

    def commit_unfinished(self) -> None:
        """Commits what a call that was cut off has cost, if that can be told. Otherwise the reserved cost stands."""
        if (cost := self._upstream.operation.cost_so_far(self._pool.config)) is not None:
            self.commit_reported(None, cost)

    def commit(self, credits: float, reported_cost: float | None = None) -> None:
        """Corrects the key's count and the budgets to what the call really used."""
        ledger, cost = self._upstream.runtime.ledger, self._priced(credits, reported_cost)
        if credits != self.credits:
            ledger.give_back(self._meter, self.credits - credits)
            if self._meter.limit is not None:
                self._pool.sort_again()
        if cost != self.cost:
            for meter in self._budgets:
                ledger.give_back(meter, self.cost - cost)
        self.credits, self.cost = credits, cost

    def _bounded(self, name: str, reported: object, most: float) -> float | None:
        """The reported amount, or None if there is none or it cannot be true."""
        if reported is None:
            return None
        if not isinstance(reported, int | float):
            fault = f"its adapter gave `{name}` as {type(reported).__name__}, not as a number"
            raise ProviderError(Outcome.OUTAGE, fault)
        if 0 <= reported <= most:
            return reported
        log.warning("A provider reported an impossible charge, so the estimate stands", provider=self._pool.config.name)
        return None

    def _priced(self, credits: float, reported_cost: float | None) -> float:
        reported_cost = self._most_cost if reported_cost is None else reported_cost
        return cost_of(self._pool.config, credits, self._free, reported_cost)

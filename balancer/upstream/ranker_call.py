"""Calls to a reranking service, each of which is paid from the caller's budgets and listed among its attempts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from balancer.core.attempt import Attempt
from balancer.core.config import RankerConfig
from balancer.core.errors import SearchError
from balancer.limits.clients import Limit, take_from_all
from balancer.limits.ledger import Meter
from balancer.routing.prices import is_unpriced_ranker
from balancer.upstream.runtime import Runtime
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply

RANKER = "ranker"  # its name in a call's attempts, and so in the audit


@dataclass(frozen=True, slots=True)
class RankerCalls:
    config: RankerConfig
    runtime: Runtime
    budgets: Sequence[Limit]
    attempts: list[Attempt]
    started: float  # in the event loop's time

    async def send(self, call: Call) -> Reply:
        """Raises ProviderError if the call fails, or a budget does not allow it."""
        price, clock = self.config.price or 0.0, asyncio.get_running_loop().time
        meters = await self._reserve(price)
        sent_at = clock()
        # A call that the ranking stops waiting for keeps this outcome and its cost, since the service may bill it.
        attempt = Attempt(RANKER, Outcome.TIMEOUT, started_ms=round((sent_at - self.started) * 1000), cost=price)
        self.attempts.append(attempt)
        try:
            reply = await self.runtime.open_transport().send(call, secret=self.config.key)
            attempt.outcome = Outcome.OK if reply.status == 200 else Outcome.OUTAGE
            return reply
        except ProviderError as error:
            attempt.outcome = error.outcome
            raise
        finally:
            attempt.latency_ms = round((clock() - sent_at) * 1000)
            if attempt.outcome not in (Outcome.OK, Outcome.TIMEOUT):
                attempt.cost = 0
                for meter in meters:
                    self.runtime.ledger.give_back(meter, price)

    async def _reserve(self, price: float) -> list[Meter]:
        is_limited = any(each.meter.limit is not None for each in self.budgets)
        if is_limited and is_unpriced_ranker(self.config):
            raise ProviderError(Outcome.SKIPPED, "a budget applies, and ranking.price is not set")
        try:
            return await take_from_all(self.budgets, price, self.runtime.ledger, self.runtime.clock())
        except SearchError:
            raise ProviderError(Outcome.SKIPPED, "a budget is spent") from None

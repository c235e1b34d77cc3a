"""`GET /api/v1/me`: a caller's own limits."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db import Error

from balancer.core.errors import ErrorCode, SearchError
from balancer.limits.clients import own_meters
from balancer.limits.ledger import Meter
from mcpapi.rest.lean import LeanView

_TIMEOUT = 3.0


@dataclass
class Allowance:
    """Searches, or US dollars for a budget. `limit` and `left` are null where there is no limit."""

    limit: float | None
    used: float
    left: float | None
    resets_at: datetime


@dataclass
class Me:
    client: str
    person: str | None
    team: str | None
    rate_limit: str | None
    rate_limits: list[str]
    max_in_flight: int | None
    run_limit: int | None
    allowed_providers: list[str]
    operations: list[str]
    limits: dict[str, Allowance]


class MeView(LeanView):
    async def get(self) -> object:
        """Who the caller is, its limits, and what is left of them.

        `limits` has `daily`, `monthly`, `budget` and `team_budget`, as far as they are counted for this caller. What
        other nodes have used may be two seconds old. An empty list of providers or operations allows all.
        `rate_limits` has the client's rate and its team's, which both hold, and `rate_limit` is the slower of them.
        """
        client, runtime = self.caller.client, self.gateway.runtime
        meters = own_meters(client, runtime.clock())
        try:
            totals = await asyncio.wait_for(runtime.ledger.totals(list(meters.values())), _TIMEOUT)
        except (Error, TimeoutError):
            raise SearchError(
                503, ErrorCode.DATABASE_UNAVAILABLE, "Usage cannot be read just now.", retry_after=5
            ) from None
        slowest_first = sorted(client.rates, key=lambda rate: rate.calls / rate.seconds)
        rates = [f"{rate.calls:g}/{rate.seconds:g}s" for rate in slowest_first]
        return Me(
            client=client.app or client.name,
            person=client.person or None,
            team=client.team.name if client.team else None,
            rate_limit=rates[0] if rates else None,
            rate_limits=rates,
            max_in_flight=client.max_in_flight,
            run_limit=client.run_limit,
            allowed_providers=sorted(client.allowed_providers),
            operations=sorted(client.operations),
            limits={name: _allowance(meters[name], used) for name, used in zip(meters, totals, strict=True)},
        )


def _allowance(meter: Meter, used: float) -> Allowance:
    left = None if meter.limit is None else round(max(0, meter.limit - used), 6)
    return Allowance(meter.limit, round(used, 6), left, datetime.fromtimestamp(meter.period.end, UTC))

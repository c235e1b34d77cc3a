"""A client's rate limit, call quotas and budgets, and the installation's overall budget."""

import hashlib
import math
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from balancer.core.callers import Caller, ClientConfig, TeamConfig
from balancer.core.config import Config
from balancer.core.errors import ErrorCode, SearchError
from balancer.limits.ledger import Ledger, Meter
from balancer.limits.periods import Period, day_at, month_at
from balancer.limits.rate_limiter import RateLimiter

_WHOLE_RUN = Period("", 0, math.inf)


class Limit(NamedTuple):
    meter: Meter
    code: ErrorCode
    message: str  # {limit} and {reset} are filled in
    setting: str  # the caller's field that sets it, or else `team_budget` or `overall_budget`

    def refusal(self, now: float) -> SearchError:
        end = min(self.meter.period.end, now + 86400 * 32)
        message = self.message.format(
            limit=self.meter.limit, reset=f"{datetime.fromtimestamp(end, UTC):%Y-%m-%d %H:%M} UTC"
        )
        return SearchError(429, self.code, message, retry_after=end - now)


async def admit(caller: Caller, rates: RateLimiter, ledger: Ledger, now: float) -> list[Meter]:
    """Counts one call against the client's rate limit and quotas, or raises SearchError. Returns the meters charged."""
    client = caller.client
    if not client.enabled or now >= client.expires_at:
        raise SearchError(403, ErrorCode.FORBIDDEN, f"The client {client.name} is switched off or has expired.")
    if not client.id:
        return []
    if client.rates and any(waits := await rates.admit(f"client:{client.ledger_name}", client.rates)):
        wait = max(waits)
        rate = client.rates[waits.index(wait)]
        message = f"This client may search {rate.calls:g} times in {rate.seconds:g} s."
        raise SearchError(429, ErrorCode.RATE_LIMITED, f"{message} Try again in {math.ceil(wait)} s.", retry_after=wait)
    return await take_from_all((*_run_limits(caller), *quotas(client, now)), 1, ledger, now)


async def take_from_all(limits: Iterable[Limit], amount: float, ledger: Ledger, now: float) -> list[Meter]:
    """Spends the amount under every limit and returns their meters, or spends nothing and raises SearchError."""
    taken: list[Meter] = []
    try:
        for limit in limits:
            if not await ledger.take(limit.meter, amount):
                raise limit.refusal(now)
            taken.append(limit.meter)
    except BaseException:
        for meter in taken:
            ledger.give_back(meter, amount)
        raise
    return taken


def quotas(client: ClientConfig, now: float) -> tuple[Limit, Limit]:
    """The daily and the monthly count of searches, which each of the client's calls adds to."""
    return _quotas(f"searches:{client.ledger_name}", day_at(now), client.daily_limit, client.monthly_limit)


@lru_cache(maxsize=1024)
def _quotas(scope: str, day: Period, daily_limit: int | None, monthly_limit: int | None) -> tuple[Limit, Limit]:
    daily = Meter(scope, day, daily_limit, offline_share=1)
    monthly = Meter(scope, month_at(day.start), monthly_limit, offline_share=1)
    used = "This client has used its {limit} searches for the "
    return (
        Limit(daily, ErrorCode.DAILY_LIMIT_REACHED, used + "day. More at {reset}.", "daily_limit"),
        Limit(monthly, ErrorCode.MONTHLY_LIMIT_REACHED, used + "month. More at {reset}.", "monthly_limit"),
    )


def budgets(client: ClientConfig, config: Config, now: float) -> list[Limit]:
    """The budgets that a call spends from. Spending is counted even with none set, as one may be set mid-month."""
    spent = " monthly budget of ${limit:g} is spent until {reset}."
    if any(map(client.may_use, config.keyless_engines)):
        spent += " Searches with mode free still work."
    code, overall = ErrorCode.BUDGET_EXCEEDED, Meter("dollars", month_at(now), config.routing.monthly_budget)
    limits = [Limit(overall, code, f"Bowen's{spent}", "overall_budget")]
    if client.id:
        limits.append(Limit(_own_budget(client, now), code, f"This client's{spent}", "monthly_budget"))
    if client.team:
        limits.append(Limit(_team_budget(client.team, now), code, f"This team's{spent}", "team_budget"))
    return limits


def own_meters(client: ClientConfig, now: float) -> dict[str, Meter]:
    """The meters that a client may see for itself, keyed by their names in `/api/v1/me`."""
    if not client.id:
        return {}
    daily, monthly = quotas(client, now)
    meters = {"daily": daily.meter, "monthly": monthly.meter, "budget": _own_budget(client, now)}
    return meters | {"team_budget": _team_budget(client.team, now)} if client.team else meters


def _own_budget(client: ClientConfig, now: float) -> Meter:
    return Meter(f"dollars:{client.ledger_name}", month_at(now), client.monthly_budget)


def _team_budget(team: TeamConfig, now: float) -> Meter:
    return Meter(f"dollars:team-{team.id}", month_at(now), team.monthly_budget)


def _run_limits(caller: Caller) -> list[Limit]:
    client = caller.client
    if not caller.run or client.run_limit is None:
        return []
    run = hashlib.sha256(caller.run.encode()).hexdigest()[:32]
    meter = Meter(f"run:{client.ledger_name}:{run}", _WHOLE_RUN, client.run_limit, offline_share=1)
    message = (
        "This run has used all {limit} of its searches. Do not search again: answer from the results that "
        "you already have, and say what is still unknown."
    )
    return [Limit(meter, ErrorCode.RUN_LIMIT_REACHED, message, "run_limit")]

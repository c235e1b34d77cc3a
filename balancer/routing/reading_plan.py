"""Which providers may read a call's pages, and in what order."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from balancer.core.callers import ClientConfig
from balancer.core.config import Config
from balancer.core.details import CallDetails
from balancer.core.reading_request import ReadingRequest
from balancer.routing.disclosure import Audience, QueryText, why_withheld
from balancer.routing.plan import Plan, audience_of, named_pools, none_configured, none_private, ranked
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools
from balancer.routing.prices import pass_over_unpriced
from providers.reading import Reading
from providers.relay.loops import VIA

# These reach Tavily with its own fields, but ask for nothing that Bowen's own reader lacks.
_NOT_VENDOR_FIELDS = frozenset({"query", "api_key", "include_usage", VIA})


def plan_reading(
    request: ReadingRequest,
    details: CallDetails,
    client: ClientConfig,
    pools: Pools,
    config: Config,
    rng: random.Random,
    now: float,
) -> Plan:
    """Plans a reading call: the named providers, then others that support it. Raises SearchError like `plan_search`."""
    operation = request.reading().operation
    notes: list[str] = []
    named = named_pools(request.providers, (operation,), client, pools, notes)
    audience = audience_of(client, request.providers, named, pools)
    others = ranked(pools, operation, client, rng, now) if request.fallback and not audience.private else []
    own_first = config.routing.reading_first == "direct" and not _needs_a_vendor(details.passthrough, request.reading())
    if not (route := readers_in_order(named, others, audience, own_first=own_first)):
        raise none_private(notes) if audience.private else none_configured(notes, operation, client)
    route = pass_over_unpriced(route, client, config, notes)
    return Plan(route, audience=audience, sparing=any(map(is_own_reader, named)), notes=notes)


def readers_in_order(
    named: Sequence[Pool], others: Sequence[Pool], audience: Audience, *, own_first: bool
) -> list[Pool]:
    """The readers that may serve the call: the named ones, then the others with Bowen's own first or last."""
    others = sorted(others, key=lambda pool: is_own_reader(pool) != own_first)
    return [pool for pool in dict.fromkeys([*named, *others]) if not why_withheld(audience, pool.config, QueryText())]


def is_own_reader(pool: Pool) -> bool:
    return pool.config.adapter.role == "own_reader"


def _needs_a_vendor(fields: Mapping[str, Any], reading: Reading) -> bool:
    """Whether a field asks for something that only a vendor does. SDKs also send fields that are off or at default."""
    patterns = {"select_paths": reading.paths.include, "exclude_paths": reading.paths.exclude}
    understood = _NOT_VENDOR_FIELDS | {name for name, taken in patterns.items() if taken}
    asked = {name: value for name, value in fields.items() if value and name not in understood}
    return bool(asked) and asked != {"extract_depth": "basic"}

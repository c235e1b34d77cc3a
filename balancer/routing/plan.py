"""Which providers a request may use, and in what order."""

import random
from collections.abc import Container, Sequence
from dataclasses import dataclass

from balancer.core.callers import ClientConfig
from balancer.core.config import Config, SceneConfig
from balancer.core.errors import SearchError
from balancer.core.reading_request import ReadingRequest
from balancer.core.request import Mode, SearchRequest
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools
from balancer.routing.scenes import pick_scene
from providers.registry import ADAPTERS

_OWN_TOPICS = ("images", "academic")  # only some providers have these


class LedSearch(SearchRequest):
    """A smart search that tries its `providers` first, one by one, and falls back to the scene's providers."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The providers for a call: `leading` first, then `together` at once and merged, then `in_turn` one by one."""

    in_turn: Sequence[Pool]
    mode: Mode = "first"
    together: Sequence[Pool] = ()
    leading: Sequence[Pool] = ()
    scene: SceneConfig | None = None
    chosen: bool = False  # the caller or a scene named the first providers
    single_attempt: bool = False  # no retry and no hedge
    accepts_stale: bool = False  # cached pages of any age will do, since the providers are failing
    own_reader_first: bool = False  # other readers get only the pages that Bowen's own is not able to read
    private: bool = False  # the call names a private provider, so no data goes to providers it did not name
    notes: Sequence[str] = ()


def plan_search(
    request: SearchRequest, client: ClientConfig, pools: Pools, config: Config, rng: random.Random, now: float
) -> Plan:
    """Chooses and orders the providers for a search.

    Raises SearchError if the request names what it may not use, or no provider is left.
    """
    mode = request.mode or ("first" if request.topic in _OWN_TOPICS else _default_mode(pools, client))
    if mode == "answer" and request.page > 1:
        raise SearchError.bad_input("page", "an answer has only one page")
    operation = "answer" if mode == "answer" else "search"
    notes: list[str] = []
    named = named_pools(request.providers, ("search", "answer"), client, pools, notes)
    private = pools.names_a_private(client, request.providers)
    others = ranked(pools, operation, client, rng, now) if request.fallback and not private else []
    if lacking := [pool for pool in (*named, *others) if request.topic not in pool.config.adapter.topics]:
        notes += [
            f"{pool.config.name} was not used: it has no topic {request.topic}." for pool in named if pool in lacking
        ]
        named, others = ([pool for pool in each if pool not in lacking] for each in (named, others))
    together: list[Pool] = []
    leading: list[Pool] = []
    scene = None
    if mode == "free":
        if keyed := [pool.config.name for pool in named if pool.config.adapter.role == "vendor"]:
            raise SearchError.bad_input("providers", f"mode free uses keyless engines only, and {keyed[0]} is not one")
        others = [pool for pool in others if pool.config.adapter.role == "public_engine"]
    elif mode == "merge":
        together = named or [pool for pool in others if pool.config.adapter.role == "vendor"] or others
    elif mode == "smart":
        scene = pick_scene(request, config.scenes)
        leading = named if isinstance(request, LedSearch) else []
        by_name = {pool.config.name: pool for pool in others}
        named = list(dict.fromkeys(named + [by_name[name] for name in scene.providers if name in by_name]))
        together = [pool for pool in named if pool not in leading and can_serve(pool, now)][:2]
    if not (in_turn := named + [pool for pool in others if pool not in named]):
        raise _none_private(notes) if private else _none_for_search(request, mode, notes, client, pools)
    return Plan(in_turn, mode, together, leading, scene, chosen=bool(named or together), private=private, notes=notes)


def untried(plan: Plan, asked: Container[str]) -> list[Pool]:
    """The providers that a later page may turn to, in order."""
    return [
        pool for pool in plan.in_turn if pool.config.name not in asked and "search" in pool.config.adapter.operations
    ]


def plan_reading(request: ReadingRequest, client: ClientConfig, pools: Pools, rng: random.Random, now: float) -> Plan:
    """Plans a reading call: the named providers, then others that support it. Raises SearchError like `plan_search`."""
    operation = request.reading().operation
    notes: list[str] = []
    route = named_pools(request.providers, (operation,), client, pools, notes)
    private = pools.names_a_private(client, request.providers)
    if request.fallback and not private:
        route += [pool for pool in ranked(pools, operation, client, rng, now) if pool not in route]
    if not route:
        raise _none_private(notes) if private else none_configured(notes, operation, client)
    return Plan(route, private=private, notes=notes)


def named_pools(
    names: Sequence[str], operations: tuple[str, ...], client: ClientConfig, pools: Pools, notes: list[str]
) -> list[Pool]:
    """The providers that a caller asked for. One that is known but not usable becomes a note."""
    named = []
    for name in names:
        pool = pools.by_name.get(name) or pools.by_name.get(name.lower())
        if pool is None and not (name.lower() in ADAPTERS and ADAPTERS[name.lower()].made_by_key):
            known = ", ".join(each.config.name for each in pools.nameable_by(client, *operations))
            raise SearchError.bad_input("providers", f"there is no provider {name!r}; there are: {known or 'none'}")
        if pool and not pools.permits(client, pool.config.name):
            raise SearchError(403, "forbidden", f"This client may not use the provider {name}.", field="providers")
        if pool is None or pool not in pools.ready(*operations):
            notes.append(f"{name} was not used: it is not set up for this, or is switched off.")
        elif pool not in named:
            named.append(pool)
    return named


def ranked(pools: Pools, operation: str, client: ClientConfig, rng: random.Random, now: float) -> list[Pool]:
    """Orders the providers: keyed before keyless, then by priority, then at random by weight and health."""

    def place(pool: Pool) -> tuple[bool, int, float]:
        weight = pool.config.weight * pool.score.success(now)
        return pool.config.adapter.role == "public_engine", pool.config.priority, rng.expovariate(weight or 1e-12)

    return sorted((pool for pool in pools.offering(operation) if client.may_use(pool.config.name)), key=place)


def none_configured(notes: list[str], operation: str, client: ClientConfig) -> SearchError:
    if client.allowed_providers:
        allowed = ", ".join(sorted(client.allowed_providers))
        advice = f"None of this client's allowed providers ({allowed}) is set up for this {operation} and switched on."
    elif operation == "answer":
        advice = "No LLM gateway is set up. Set WEBSEARCH_CONFIG, or add a provider of kind llm in the admin."
    else:
        advice = f"No provider is set up for this {operation}. Add a key or switch a provider on in the admin."
    return SearchError(503, "no_providers", " ".join([*notes, advice]))


def _none_private(notes: list[str]) -> SearchError:
    return SearchError(
        503, "no_providers", " ".join([*notes, "A call that names a private provider goes to no other."])
    )


def _none_for_search(
    request: SearchRequest, mode: Mode, notes: list[str], client: ClientConfig, pools: Pools
) -> SearchError:
    """The error for a search that no provider can take, with the most specific cause that applies."""
    engines = [pool.config for pool in pools.by_name.values() if pool.config.adapter.role == "public_engine"]
    if mode == "free" and not any(each.enabled for each in engines):
        why = "by BOWEN_KEYLESS=off" if any(each.forbidden for each in engines) else "in the admin"
        advice = f"Mode free uses only the keyless engines, which are switched off {why}. Leave mode out."
    elif request.topic in _OWN_TOPICS:
        kinds = ", ".join(sorted(kind for kind, adapter in ADAPTERS.items() if request.topic in adapter.topics))
        advice = f"No provider that this search may use has topic {request.topic}. These kinds have it: {kinds}."
    else:
        return none_configured(notes, "answer" if mode == "answer" else "search", client)
    return SearchError(503, "no_providers", " ".join([*notes, advice]))


def _default_mode(pools: Pools, client: ClientConfig) -> Mode:
    """`first`, or `answer` where LLM gateways are the only keyed providers."""
    for operation in ("search", "answer"):
        for pool in pools.offering(operation):
            if pool.config.adapter.role == "vendor" and client.may_use(pool.config.name):
                return "first" if operation == "search" else "answer"
    return "first"


def can_serve(pool: Pool, now: float) -> bool:
    """Whether the provider can take a call now. One with an open breaker can if it is due a probe."""
    if pool.is_open(pool.health):
        return pool.health.breaker.wants_probe(now)
    return not pool.blocked_reason(now) and pool.offer(now, ()) is not None

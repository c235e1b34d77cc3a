"""Which providers a request may use, and in what order."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from balancer.core.callers import ClientConfig
from balancer.core.config import Config
from balancer.core.errors import SearchError
from balancer.core.request import Mode, SearchRequest
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools
from balancer.routing.scenes import pick_scene
from providers.registry import ADAPTERS


class LedSearch(SearchRequest):
    """A smart search whose `providers` are tried alone first. The scene is for when they fail."""


@dataclass(slots=True)
class Plan:
    """`leading` go first. Then `together` are called at once and merged. Then `in_turn` are tried one by one."""

    mode: Mode
    together: list[Pool]
    in_turn: list[Pool]
    leading: Sequence[Pool] = ()
    scene: str | None = None
    chosen: bool = False  # the caller or a scene named the first providers
    include_answer: bool = False
    notes: list[str] = field(default_factory=list)


def plan_search(
    request: SearchRequest, client: ClientConfig, pools: Pools, config: Config, rng: random.Random, now: float
) -> Plan:
    plan = Plan(request.mode or _default_mode(pools, client), [], [], include_answer=request.include_answer)
    operation = "answer" if plan.mode == "answer" else "search"
    named = named_pools(request.providers, ("search", "answer"), client, pools, plan.notes)
    others = ranked(pools, operation, client, rng, now) if request.fallback else []
    if plan.mode == "free":
        if keyed := [pool.config.name for pool in named if not pool.config.adapter.keyless]:
            raise SearchError.bad_input("providers", f"mode free uses keyless engines only, and {keyed[0]} is not one")
        others = [pool for pool in others if pool.config.adapter.keyless]
    elif plan.mode == "merge":
        plan.together = named or [pool for pool in others if not pool.config.adapter.keyless] or others
    elif plan.mode == "smart":
        scene = pick_scene(request, config.scenes)
        if isinstance(request, LedSearch):
            plan.leading = named
        by_name = {pool.config.name: pool for pool in others}
        named = list(dict.fromkeys(named + [by_name[name] for name in scene.providers if name in by_name]))
        plan.together = [pool for pool in named if pool not in plan.leading and _can_serve(pool, now)][:2]
        plan.scene, plan.include_answer = scene.name, request.include_answer or scene.include_answer
    plan.chosen = bool(named or plan.together)
    plan.in_turn = named + [pool for pool in others if pool not in named]
    if not plan.in_turn:
        raise none_configured(plan.notes, operation, client)
    return plan


def named_pools(
    names: Sequence[str], operations: tuple[str, ...], client: ClientConfig, pools: Pools, notes: list[str]
) -> list[Pool]:
    """The providers that a caller asked for. One that is known but not usable becomes a note."""
    named = []
    for name in names:
        pool = pools.by_name.get(name) or pools.by_name.get(name.lower())
        if pool is None and name.lower() not in ADAPTERS:
            known = ", ".join(
                each.config.name for each in pools.offering(*operations) if client.may_use(each.config.name)
            )
            raise SearchError.bad_input("providers", f"there is no provider {name!r}; there are: {known or 'none'}")
        if pool and not client.may_use(pool.config.name):
            raise SearchError(403, "forbidden", f"This client may not use the provider {name}.", field="providers")
        if pool is None or pool not in pools.offering(*operations):
            notes.append(f"{name} was not used: it is not set up for this, or is switched off.")
        elif pool not in named:
            named.append(pool)
    return named


def ranked(pools: Pools, operation: str, client: ClientConfig, rng: random.Random, now: float) -> list[Pool]:
    """Keyed before keyless, then by priority, then by a draw in proportion to weight and health."""

    def place(pool: Pool) -> tuple[bool, int, float]:
        weight = pool.config.weight * pool.score.success(now)
        return pool.config.adapter.keyless, pool.config.priority, rng.expovariate(weight or 1e-12)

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


def _default_mode(pools: Pools, client: ClientConfig) -> Mode:
    """Gateways answer by default only where they are the only keyed providers."""
    for operation in ("search", "answer"):
        for pool in pools.offering(operation):
            if not pool.config.adapter.keyless and client.may_use(pool.config.name):
                return "first" if operation == "search" else "answer"
    return "first"


def _can_serve(pool: Pool, now: float) -> bool:
    """An open breaker counts only when it is due a probe, which then runs beside the others."""
    if pool.is_open(pool.health):
        return pool.health.breaker.wants_probe(now)
    return not pool.blocked_reason(now) and pool.offer(now, ()) is not None

"""Which providers a request may use, and in what order."""

import random
from collections.abc import Container, Sequence
from dataclasses import field, replace
from itertools import takewhile

from balancer.core.answer_request import AnswerRequest
from balancer.core.callers import ClientConfig
from balancer.core.config import Config, SceneConfig
from balancer.core.details import CallDetails
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.read_only import read_only
from balancer.core.request import Mode, SearchRequest
from balancer.routing.disclosure import NOT_ASKED_FOR, Audience, QueryText, why_withheld
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools
from balancer.routing.prices import pass_over_unpriced
from balancer.routing.scenes import pick_scene
from providers.adapters.free_tier import FreeTier
from providers.registry import ADAPTERS

_OWN_TOPICS = ("images", "academic")  # only some providers have these
_HOW_TO_ASK = "No keyless engine was tried: ask for one with mode free, or set BOWEN_KEYLESS=on."


@read_only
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
    sparing: bool = False  # of the pages that Bowen's own reader fails on, vendors get only those they may do better on
    audience: Audience = field(default_factory=Audience)
    notes: Sequence[str] = ()
    advice: str = ""  # ends the error if every provider fails


def plan_search(
    request: SearchRequest,
    details: CallDetails,
    client: ClientConfig,
    pools: Pools,
    config: Config,
    rng: random.Random,
    now: float,
    *,
    with_models: bool = False,
) -> Plan:
    """Chooses and orders the providers for a search. With `with_models`, plain models may serve mode `answer`.

    Raises SearchError if the request names what it may not use, or no provider is left.
    """
    mode = request.mode or ("first" if request.topic in _OWN_TOPICS else _default_mode(pools, client))
    if mode == "answer" and request.page > 1:
        raise SearchError.bad_input("page", "an answer has only one page")
    operation = "answer" if mode == "answer" else "search"
    notes: list[str] = []
    named = named_pools(request.providers, ("search", "answer", "write"), client, pools, notes)
    any_engine = mode in ("free", "smart") or config.keyless == "on" or not config.search_providers
    audience = audience_of(client, request.providers, named, pools, any_engine=any_engine)
    writing = ("write",) if with_models and request.mode == "answer" else ()
    if named and not writing:
        named = _without_models(named, request, notes)
    others = ranked(pools, operation, client, rng, now, also=writing) if request.fallback else []
    if lacking := [pool for pool in (*named, *others) if request.topic not in pool.config.adapter.topics]:
        notes += [
            f"{pool.config.name} was not used: it has no topic {request.topic}." for pool in named if pool in lacking
        ]
        named, others = ([pool for pool in each if pool not in lacking] for each in (named, others))
    reasons = {pool: why_withheld(audience, pool.config, QueryText()) for pool in others}
    others = [pool for pool in others if not reasons[pool]]
    if mode != "free":
        others = [pool for pool in others if not _is_free_tier_beside_a_key(pool, config)]
    advice = _HOW_TO_ASK if NOT_ASKED_FOR in reasons.values() and request.page == 1 else ""
    leading: list[Pool] = []
    scene = None
    if mode == "free":
        if keyed := [pool.config.name for pool in named if not is_engine(pool)]:
            raise SearchError.bad_input("providers", f"mode free uses keyless engines only, and {keyed[0]} is not one")
        others = list(filter(is_engine, others))
    elif mode == "smart":
        scene = pick_scene(request, config.scenes)
        _check_scene(scene, audience, pools)
        leading = named if details.providers_lead else []
        by_name = {pool.config.name: pool for pool in others}
        named = list(dict.fromkeys(named + [by_name[name] for name in scene.providers if name in by_name]))
    in_turn = pass_over_unpriced(named + [pool for pool in others if pool not in named], client, config, notes)
    if named:
        named, leading = ([pool for pool in each if pool in in_turn] for each in (named, leading))
    if stand_ins := _stand_ins(in_turn, named, leading, mode, client, config):
        audience = replace(audience, stand_ins=stand_ins)
    if request.page > 1:
        in_turn = [pool for pool in in_turn if _may_give_later_pages(audience, pool)]
        named, leading = ([pool for pool in each if pool in in_turn] for each in (named, leading))
    if not in_turn:
        if audience.private:
            raise none_private(notes)
        raise _none_for_search(request, mode, [*notes, advice] if advice else notes, client, pools)
    together: list[Pool] = []
    if mode == "merge":
        together = named or [pool for pool in in_turn if not is_engine(pool)] or in_turn
    elif mode == "smart":
        together = [pool for pool in named if pool not in leading and can_serve(pool, now)][:2]
    chosen = bool(named or together)
    return Plan(in_turn, mode, together, leading, scene, chosen, audience=audience, notes=notes, advice=advice)


def _is_free_tier_beside_a_key(pool: Pool, config: Config) -> bool:
    """Whether its vendor is also set up with a key, whose limits a call with no key would work round."""
    if not isinstance(tier := pool.config.adapter, FreeTier):
        return False
    return any(
        each.adapter.kind == tier.keyed_kind and each.name in config.search_providers for each in config.providers
    )


def _without_models(named: Sequence[Pool], request: SearchRequest, notes: list[str]) -> list[Pool]:
    models = [pool for pool in named if pool.config.adapter.only_writes]
    if not (request.include_answer or isinstance(request, AnswerRequest)):
        notes += [f"{pool.config.name} was not used: a model serves only a call for an answer." for pool in models]
    return [pool for pool in named if pool not in models]


def audience_of(
    client: ClientConfig, names: Sequence[str], named: Sequence[Pool], pools: Pools, *, any_engine: bool = False
) -> Audience:
    """The audience of a call that asks for `names`, of which `named` are those that are ready."""
    return Audience(
        client,
        named=frozenset(pool.config.name for pool in named),
        private=pools.names_a_private(client, names),
        any_engine=any_engine,
        sources=pools.private_sources,
    )


def _check_scene(scene: SceneConfig, audience: Audience, pools: Pools) -> None:
    """Refuses a scene of private providers alone, whose queries were surely not meant for the public ones."""
    is_private = [pools.names_a_private(audience.client, [name]) for name in scene.providers]
    if is_private and all(is_private) and not audience.private:
        message = (
            f"The scene {scene.name} lists only private providers, which a call has to name in providers. "
            "Name one there, or choose another scene."
        )
        raise SearchError(503, ErrorCode.NO_PROVIDERS, message)


def _stand_ins(
    in_turn: Sequence[Pool],
    named: Sequence[Pool],
    leading: Sequence[Pool],
    mode: Mode,
    client: ClientConfig,
    config: Config,
) -> frozenset[str]:
    """The names of the keyless engines that would serve in a keyed provider's place, and not as the search itself."""
    if mode == "free" or not any(map(is_engine, in_turn)):
        return frozenset()
    asked_for = list(takewhile(is_engine, named))
    if mode == "merge":
        asked_for += named
    elif mode == "smart" and not leading:
        asked_for += named[:2]
    # A provider that cannot be loaded is not in the plan, but an engine takes its place all the same.
    if all(map(is_engine, in_turn)) and not any(map(client.may_use, config.search_providers)):
        return frozenset()
    return frozenset(pool.config.name for pool in in_turn if is_engine(pool) and pool not in asked_for)


def is_engine(pool: Pool) -> bool:
    return pool.config.adapter.role == "public_engine"


def untried(plan: Plan, asked: Container[str]) -> list[Pool]:
    """The providers that a later page may turn to, in order."""
    return [
        pool
        for pool in plan.in_turn
        if pool.config.name not in asked and "search" in pool.config.adapter.operations
        if _may_give_later_pages(plan.audience, pool)
    ]


def _may_give_later_pages(audience: Audience, pool: Pool) -> bool:
    return not why_withheld(audience, pool.config, QueryText("later_page"))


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
            message = f"This client may not use the provider {name}.{client.advice_on(pool.config.name)}"
            raise SearchError(403, ErrorCode.FORBIDDEN, message, field="providers")
        if pool is None or pool not in pools.ready(*operations):
            notes.append(f"{name} was not used: it is not set up for this, or is switched off.")
        elif pool not in named:
            named.append(pool)
    return named


def ranked(
    pools: Pools, operation: str, client: ClientConfig, rng: random.Random, now: float, also: Sequence[str] = ()
) -> list[Pool]:
    """Orders the providers: keyed before keyless, then by priority, then at random by weight and health."""

    def place(pool: Pool) -> tuple[bool, int, float]:
        weight = pool.config.weight * pool.score.success(now)
        return is_engine(pool), pool.config.priority, rng.expovariate(weight or 1e-12)

    return sorted((pool for pool in pools.offering(operation, *also) if client.may_use(pool.config.name)), key=place)


def none_configured(notes: list[str], operation: str, client: ClientConfig) -> SearchError:
    if client.allowed_providers:
        allowed = ", ".join(sorted(client.allowed_providers))
        advice = f"None of this client's allowed providers ({allowed}) is set up for this {operation} and switched on."
    elif operation == "answer":
        advice = "No LLM gateway or model is set up. Set WEBSEARCH_CONFIG, or add a provider of kind llm or model."
    else:
        advice = f"No provider is set up for this {operation}. Add a key or switch a provider on in the admin."
    return SearchError(503, ErrorCode.NO_PROVIDERS, " ".join([*notes, advice]))


def none_private(notes: list[str]) -> SearchError:
    return SearchError(
        503, ErrorCode.NO_PROVIDERS, " ".join([*notes, "A call that names a private provider goes to no other."])
    )


def _none_for_search(
    request: SearchRequest, mode: Mode, notes: list[str], client: ClientConfig, pools: Pools
) -> SearchError:
    """The error for a search that no provider can take, with the most specific cause that applies."""
    engines = [pool.config for pool in pools.by_name.values() if is_engine(pool)]
    if mode == "free" and not any(each.enabled for each in engines):
        why = "by BOWEN_KEYLESS=off" if any(each.forbidden for each in engines) else "in the admin"
        advice = f"Mode free uses only the keyless engines, which are switched off {why}. Leave mode out."
    elif request.topic in _OWN_TOPICS:
        kinds = ", ".join(sorted(kind for kind, adapter in ADAPTERS.items() if request.topic in adapter.topics))
        advice = f"No provider that this search may use has topic {request.topic}. These kinds have it: {kinds}."
    else:
        return none_configured(notes, "answer" if mode == "answer" else "search", client)
    return SearchError(503, ErrorCode.NO_PROVIDERS, " ".join([*notes, advice]))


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

"""Which models may write a call's answer, and in what order."""

import random
from collections.abc import Sequence

from balancer.core.callers import ClientConfig
from balancer.core.config import ProviderConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.routing.disclosure import Audience, Passages, why_withheld
from balancer.routing.plan import ranked
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools


def model_names(pools: Pools, client: ClientConfig) -> list[str]:
    """The models that the client can ask for, the default first. Empty if nothing can answer."""
    usable = (pool.config for pool in pools.offering("write") if client.may_use(pool.config.name))
    in_order = sorted(usable, key=lambda provider: provider.priority)
    return list(dict.fromkeys(name for provider in in_order for name in provider.model_options.models))


def has_model(provider: ProviderConfig, name: str) -> bool:
    return name == provider.name or name in provider.model_options.models


def writers_in_order(
    names: Sequence[str], client: ClientConfig, pools: Pools, rng: random.Random, now: float
) -> tuple[list[Pool], list[Pool]]:
    """The models and gateways that are among these providers' names, and the others."""
    nameable = {pool.config.name: pool for pool in pools.nameable_by(client, "write")}
    found = (nameable.get(name) or nameable.get(name.lower()) for name in names)
    named = list(dict.fromkeys(filter(None, found)))
    return named, [pool for pool in ranked(pools, "write", client, rng, now) if pool not in named]


def entrusted(route: Sequence[Pool], audience: Audience, *, private: bool) -> list[Pool]:
    """Those that may see the question and the evidence. Raises SearchError if none may."""
    reasons = {pool: why_withheld(audience, pool.config, Passages(private)) for pool in route}
    if kept := [pool for pool in route if not reasons[pool]]:
        return kept
    causes = "; ".join(f"{pool.config.name}: {reason}" for pool, reason in reasons.items())
    advice = "Set trusted on a model that you run, or use context for the passages alone."
    raise SearchError(503, ErrorCode.NO_PROVIDERS, f"No model may see this call. {causes}. {advice}")


def no_model(client: ClientConfig) -> SearchError:
    if client.allowed_providers:
        message = f"None of this client's allowed providers ({', '.join(sorted(client.allowed_providers))}) is a model."
    else:
        message = "No model is set up. Add a provider of kind model, or use context for the passages alone."
    return SearchError(503, ErrorCode.NO_PROVIDERS, message)

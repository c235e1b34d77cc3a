"""What a call costs. Providers of unknown price are kept from calls that have a budget, or they would spend unseen."""

from collections.abc import Sequence
from datetime import date

from balancer.core.callers import ClientConfig, Clients
from balancer.core.config import Config, KeyConfig, ProviderConfig, RankerConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.routing.pool import Pool
from providers.values import Query

_ANY_QUERY = Query("?", date.min)


def is_unpriced(provider: ProviderConfig) -> bool:
    """Whether it may bill a key for its calls, at a price that neither its kind nor the operator gives."""
    if provider.price is not None or provider.adapter.price or provider.private or provider.model_options.prices:
        return False
    return any(key.id for key in provider.keys) and provider.adapter.credits(_ANY_QUERY) > 0


def free_credits_left(key: KeyConfig, used: float) -> float:
    return max(0.0, (key.free_credits or 0) - used)


def cost_of(provider: ProviderConfig, credits: float, free: float, reported_cost: float | None = None) -> float:
    """A call's cost in US dollars: at the operator's price, else as the provider reports it, else at the list price."""
    price = provider.price
    reported = reported_cost / credits if reported_cost is not None and credits else None
    if price is None:
        price = provider.adapter.price if reported is None else reported
    elif reported and "answer" in provider.adapter.operations:
        price = max(price, reported)  # a gateway bills by the token, so a price for a call is only an estimate
    return round(max(0.0, credits - free) * price, 6)


def is_unpriced_ranker(ranker: RankerConfig) -> bool:
    """Whether it is an outside service with no price. A trusted one counts as the operator's own, and so as free."""
    return ranker.ranker == "remote" and ranker.price is None and not ranker.trusted


def countable(route: Sequence[Pool], client: ClientConfig, config: Config) -> list[Pool]:
    """The providers whose cost the client's budgets can count. With no budget, all of them."""
    if config.routing.monthly_budget is None and not client.has_budget:
        return list(route)
    return [pool for pool in route if not is_unpriced(pool.config)]


def pass_over_unpriced(route: Sequence[Pool], client: ClientConfig, config: Config, notes: list[str]) -> list[Pool]:
    """Like `countable`, with a note on those left out. Raises SearchError if that leaves none."""
    kept = countable(route, client, config)
    if len(kept) < len(route):
        names = ", ".join(sorted(pool.config.name for pool in route if pool not in kept))
        notes.append(f"Not used, because a budget applies and no price is set: {names}.")
        if not kept:
            advice = "Set the provider's price in the admin or the settings file, to 0 if it is free."
            raise SearchError(503, ErrorCode.NO_PROVIDERS, " ".join([*notes, advice]))
    return kept


def ruled_out(config: Config, clients: Clients) -> list[str]:
    """The providers that any caller's budget rules out, and `ranking.price` if it rules out the reranking service."""
    members = [team.including(ClientConfig("")) for team in clients.teams.values()]
    budgeted = [each for each in (*clients.by_name.values(), *members) if each.enabled and each.has_budget]
    names = [
        provider.name
        for provider in config.providers
        if provider.enabled and is_unpriced(provider)
        if config.routing.monthly_budget is not None or any(each.may_use(provider.name) for each in budgeted)
    ]
    if is_unpriced_ranker(config.ranking) and (config.routing.monthly_budget is not None or budgeted):
        names.append("ranking.price")
    return names

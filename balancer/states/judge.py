"""Whether a caller's default search would be served, and why not. It makes no call, and spends nothing.

The checks are in the pipeline's order, and ask the same router, limits and prices. Rates and calls in flight are not
judged, since they pass within moments.
"""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from django.conf import settings

from balancer.core.callers import ClientConfig
from balancer.core.config import Config, KeyConfig
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from balancer.limits.clients import Limit, budgets, quotas
from balancer.limits.ledger import Meter
from balancer.models import AuditSettings, Client, PolicySettings, RoutingSettings, Team
from balancer.routing.plan import Plan, is_engine, plan_search
from balancer.routing.pool import Pool
from balancer.routing.pools import Pools
from balancer.routing.prices import cost_of, free_credits_left, is_unpriced
from balancer.stages.replay import check_may_record
from balancer.states.refusals import Fix, Refusal, fix_for_credit, fix_for_limit
from balancer.states.rules import Facts, ProviderStates, states_of
from balancer.upstream.search_operation import SearchOperation
from providers.models import ApiKey, Provider


class _Option(NamedTuple):
    """A provider that could take the search."""

    cost: float  # US dollars, with its cheapest key
    is_fallback: bool  # a keyless engine, which a search does not turn to once a budget has stopped it


class Judge:
    """Judges callers at one moment. Callers with the same providers and defaults are routed only once."""

    def __init__(self, config: Config, pools: Pools, facts: Facts) -> None:
        self.config, self.now, self._pools, self._facts = config, facts.now, pools, facts
        self._states: Callable[[Pool], ProviderStates] = cache(lambda pool: states_of(pool.config, facts))
        self._routes: dict[object, list[_Option] | SearchError | Refusal] = {}

    def used(self, meter: Meter) -> float:
        return self._facts.used(meter.scope, meter.period.name)

    def refusal(self, client: ClientConfig) -> Refusal | None:
        """The first thing that would stop this caller's default search. The caller's row must be switched on."""
        if refusal := self._at_entry(client):
            return refusal
        if settings.BOWEN_REPLAY:
            return None
        route = self._route(client)
        if isinstance(route, SearchError):
            return self._why_no_route(client, route)
        return route if isinstance(route, Refusal) else self._over_budget(client, route)

    def tightest_budget(self, client: ClientConfig) -> Fix | None:
        """The caller's budget that has the least left, if it has any."""
        limits = budgets(client, self.config, self.now)
        left = {each: each.meter.limit - self.used(each.meter) for each in limits if each.meter.limit is not None}
        return fix_of(client, min(left, key=left.__getitem__)) if left else None

    def _at_entry(self, client: ClientConfig) -> Refusal | None:
        if not client.enabled:
            team = client.team
            is_teams = team and not team.member.enabled
            return Refusal("not_loaded", Fix(Team, team.id) if team and is_teams else Fix(Client, client.id))
        if self.now >= client.expires_at:
            return Refusal("expired", Fix(Client, client.id, "expires_at"))
        if self.config.policy.unreadable:
            return Refusal("policy", Fix(PolicySettings))
        for limit in quotas(client, self.now):
            if not self._has_room(limit.meter, 1):
                return Refusal(limit.setting, fix_of(client, limit))
        if settings.BOWEN_RECORDING and not settings.BOWEN_REPLAY:
            try:
                check_may_record(client, self.config)
            except SearchError:
                return Refusal("recording", Fix(Client if self.config.permits_recordings else AuditSettings))
        return None

    def _over_budget(self, client: ClientConfig, options: list[_Option]) -> Refusal | None:
        limits, stopped_by = budgets(client, self.config, self.now), None
        for option in options:
            if stopped_by and option.is_fallback:
                continue
            stopped_by = next((each for each in limits if not self._has_room(each.meter, option.cost)), None)
            if not stopped_by:
                break
        return Refusal("budget", fix_of(client, stopped_by)) if stopped_by else None

    def _has_room(self, meter: Meter, amount: float) -> bool:
        return meter.limit is None or meter.has_room(self.used(meter), amount)

    def _route(self, client: ClientConfig) -> list[_Option] | SearchError | Refusal:
        """The providers that could serve, in order; or the router's error; or why none of those it chose can."""
        alike = client.allowed_providers, client.private_providers, client.has_budget, repr(client.defaults)
        if alike not in self._routes:
            try:
                self._routes[alike] = self._options(*self._plan(client, self.config))
            except SearchError as error:
                self._routes[alike] = error
        return self._routes[alike]

    def _plan(self, client: ClientConfig, config: Config) -> tuple[SearchRequest, Plan]:
        asked = parse(SearchRequest, {"query": "?"}, client.defaults)
        setting = client, self._pools, config, random.Random(0), self.now
        return asked.request, plan_search(asked.request, asked.details, *setting, with_models=True)

    def _options(self, request: SearchRequest, plan: Plan) -> list[_Option] | Refusal:
        query = request.upstream_query(datetime.fromtimestamp(self.now, UTC).date(), {})
        operation = SearchOperation(query, None, wants_answer=request.include_answer, prefetch=False)
        options, short_of_credit = [], None
        for pool in plan.in_turn:
            credits, costs = operation.credits(pool.config), []
            for key, meter in self._usable_keys(pool):
                if self._has_room(meter, credits):
                    costs.append(cost_of(pool.config, credits, free_credits_left(key, self.used(meter))))
                else:
                    short_of_credit = short_of_credit or Refusal("no_credit", fix_for_credit(pool.config, key))
            if costs:
                options.append(_Option(min(costs), is_engine(pool) and pool not in plan.together))
        return options or short_of_credit or Refusal("providers_down", Fix(Provider, plan.in_turn[0].config.id))

    def _usable_keys(self, pool: Pool) -> Iterator[tuple[KeyConfig, Meter]]:
        """The keys that work, or that only their monthly limit stops, each with its count of credits."""
        states = self._states(pool).keys
        for key in pool.keys.values():
            if (state := states[key.config.id]).serves or state.code == "at_limit":
                yield key.config, pool.meter(key, self.now)

    def _why_no_route(self, client: ClientConfig, error: SearchError) -> Refusal:
        """Finds the setting at fault, by asking the router again without each in turn."""
        if unpriced := self._unpriced(client):
            return Refusal("no_price", Fix(Provider, unpriced.config.id, "price"))
        plain = replace(client, defaults={})
        if client.defaults and not isinstance(self._route(plain), SearchError):
            return Refusal("defaults", Fix(Client, client.id, "defaults"), error.message)
        if not isinstance(self._route(replace(plain, allowed_providers=frozenset())), SearchError):
            team = client.team
            if team and isinstance(self._route(team.member), SearchError):
                return Refusal("not_allowed", Fix(Team, team.id, "allowed_providers"))
            return Refusal("not_allowed", Fix(Client, client.id, "allowed_providers"))
        if unpriced := self._unpriced(replace(plain, allowed_providers=frozenset())):
            return Refusal("no_price", Fix(Provider, unpriced.config.id, "price"))
        only_private = self._pools.ready("search", "answer") and not self._pools.offering("search", "answer")
        return Refusal("only_private" if only_private else "no_provider", Fix(ApiKey))

    def _unpriced(self, client: ClientConfig) -> Pool | None:
        """The provider that would serve if no budget ruled it out."""
        unlimited = replace(self.config, routing=replace(self.config.routing, monthly_budget=None))
        try:
            _request, plan = self._plan(replace(client, monthly_budget=None, team=None), unlimited)
        except SearchError:
            return None
        return next((pool for pool in plan.in_turn if is_unpriced(pool.config)), None)


def fix_of(client: ClientConfig, limit: Limit) -> Fix:
    """Where this quota or budget of the caller is set."""
    shared: Mapping[str, Fix] = {
        "overall_budget": Fix(RoutingSettings, None, "monthly_budget"),
        "team_budget": Fix(Team, client.team.id if client.team else None, "monthly_budget"),
    }
    return shared.get(limit.setting) or fix_for_limit(client, limit.setting)

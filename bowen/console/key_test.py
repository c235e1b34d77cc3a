"""Tests keys on an operator's request: at the free usage endpoint, else with one real search."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from asgiref.sync import async_to_sync
from django.db import transaction
from django.utils.translation import gettext as _

from balancer.core.callers import Caller
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.health import StoredHealth, Subject
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.jobs.checks import check_keys
from balancer.models import Breaker
from balancer.pipeline import search_with_pool
from balancer.routing.pools import Pools
from balancer.storage.health_rows import store_health
from balancer.storage.loading import provider_config
from bowen.console import display
from providers.errors import ProviderError
from providers.models import ApiKey

_QUERY = "weather"

Subjects = Sequence[tuple[ProviderConfig, KeyConfig]]


class KeyTest(NamedTuple):
    key_id: int
    works: bool
    note: str


def run_key_tests(gateway: Gateway, caller: Caller, keys: Sequence[ApiKey]) -> list[KeyTest]:
    providers = {key.provider for key in keys}
    configs = {row.pk: provider_config(row, row.adapter) for row in providers if row.adapter}
    usable = {key.id: (each, key) for each in configs.values() if each.enabled for key in each.keys}
    tests = [
        KeyTest(key.pk, False, _("Not tested: it or its provider is switched off."))
        for key in keys
        if key.pk not in usable
    ]
    chosen = [usable[key.pk] for key in keys if key.pk in usable]
    free = [each for each in chosen if each[0].adapter.check_interval is not None]
    paid = [each for each in chosen if each[0].adapter.check_interval is None]
    return [*tests, *(_check(free) if free else ()), *(_search(gateway, caller, paid) if paid else ())]


def _check(subjects: Subjects) -> list[KeyTest]:
    tests = []
    for checked in check_keys(subjects):
        result = checked.result
        if isinstance(result, ProviderError):
            tests.append(KeyTest(checked.key.id, False, result.message))
        elif result.remaining is None:
            tests.append(KeyTest(checked.key.id, True, _("It works. The check was free.")))
        elif result.remaining > 0:
            note = _("It works, with %(left)s credits left. The check was free.")
            tests.append(KeyTest(checked.key.id, True, note % {"left": display.count(result.remaining)}))
        else:
            tests.append(KeyTest(checked.key.id, False, _("No credit is left this month.")))
    return tests


def _search(gateway: Gateway, caller: Caller, subjects: Subjects) -> list[KeyTest]:
    async def with_each() -> list[tuple[str, dict[Subject, StoredHealth]]]:
        await gateway.catch_up()
        return await asyncio.gather(*(_search_with(gateway, caller, *each) for each in subjects))

    tests = []
    for (_provider, key), (failure, learnt) in zip(subjects, async_to_sync(with_each)(), strict=True):
        store_health(learnt)
        if not failure:
            _put_back(key.id)
        tests.append(KeyTest(key.id, not failure, failure or _("It works. The test cost one search.")))
    return tests


async def _search_with(
    gateway: Gateway, caller: Caller, provider: ProviderConfig, key: KeyConfig
) -> tuple[str, dict[Subject, StoredHealth]]:
    """Why the search failed, or "", and what it showed of the key."""
    runtime = gateway.runtime
    # A pool of this key alone and with no past, so that a key in cooldown is called and no sibling stands in.
    # Its limits, its rate and the budgets are still the real ones.
    pools = Pools(runtime.ledger.used, runtime.rates.wait, runtime.rng)
    pools.configure(replace(gateway.config, providers=(replace(provider, keys=(key,)),)))
    request = parse(SearchRequest, {"query": _QUERY, "max_results": 1, "providers": [provider.name]})
    failure = ""
    try:
        await search_with_pool(gateway, request, caller, pools.by_name[provider.name])
    except SearchError as error:
        failure = error.attempts[-1].detail if error.attempts and error.attempts[-1].detail else error.message
    return failure, {health.subject: health.stored() for health in pools.unsaved if health.subject.key_id}


@transaction.atomic
def _put_back(key_id: int) -> None:
    """An operator's hold stays."""
    for row in Breaker.objects.select_for_update().filter(key_id=key_id).order_by("pk"):
        row.set_state(Breaker.State.CLOSED)
        row.set_cooldown(Breaker.Cooldown.OK)
        row.save()

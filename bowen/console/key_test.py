"""Tests keys on an operator's request: at the free usage endpoint, else with one real search."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from asgiref.sync import async_to_sync
from django.db import transaction
from django.utils.translation import gettext as _

from balancer.backoffice.jobs.checks import check_keys
from balancer.backoffice.jobs.stored_text import translated
from balancer.core.callers import Caller
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.health import StoredHealth, Subject
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.models import Breaker
from balancer.pipeline import search_with_pool
from balancer.routing.pools import Pools
from balancer.states.rules import Condition
from balancer.states.sources import StoredStates
from balancer.storage.health_rows import store_health
from balancer.storage.loading import load_config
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
    """Tests each key. A key passes only if the provider accepts it and searches can use it after the test."""
    rows, states = {key.pk: key for key in keys}, StoredStates()
    loaded = {key.id: (each, key) for each in load_config().providers if each.enabled for key in each.keys}
    tests, free, paid = [], [], []
    for key in keys:
        subject, state = loaded.get(key.pk), states.of(key)
        held = [each for each in (state, states.of(key.provider)) if each.code == "held"]
        if subject and not subject[0].adapter.sends_key:
            tests.append(KeyTest(key.pk, False, _("Not tested. This provider's requests never send a key.")))
        elif subject and subject[0].adapter.check_interval is not None:
            free.append(subject)
        elif subject and not held and state.code != "at_limit":
            paid.append(subject)
        else:
            why = state if state.tone == "off" or not held else held[0]
            tests.append(KeyTest(key.pk, False, _("Not tested. %(why)s") % {"why": _in_words(why)}))
    made = [*(_check(free) if free else ()), *(_search(gateway, caller, paid) if paid else ())]
    states = StoredStates()
    return tests + [_unless_out_of_use(test, states.of(rows[test.key_id])) for test in made]


def _unless_out_of_use(test: KeyTest, state: Condition) -> KeyTest:
    if not test.works or state.serves:
        return test
    note = _("The provider accepts it, but no search goes to it. %(why)s") % {"why": _in_words(state)}
    return KeyTest(test.key_id, False, note)


def _in_words(state: Condition) -> str:
    return state.reason if state.code in ("unused", "at_limit") else f"{state.label}. {state.reason}".strip()


def _check(subjects: Subjects) -> list[KeyTest]:
    tests = []
    for checked in check_keys(subjects, on_request=True):
        result = checked.result
        if isinstance(result, ProviderError):
            tests.append(KeyTest(checked.key.id, False, translated(result.message)))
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
    """Runs one search with this key. Returns the error message ("" on success) and the key's health changes."""
    runtime = gateway.runtime
    # A fresh pool of only this key, so that the key is called even in cooldown and no other key is used instead.
    # The key's real quota, rate limit and budgets still apply.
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
    """Closes the key's breaker and ends its cooldown. A breaker that an operator holds open stays held."""
    for row in Breaker.objects.select_for_update().filter(key_id=key_id).order_by("pk"):
        row.set_state(Breaker.State.CLOSED)
        row.set_cooldown(Breaker.Cooldown.OK)
        row.save(call_succeeded=True)

"""Vendors' free tiers, among the keyless engines."""

import pytest

from balancer.core.errors import SearchError
from balancer.models import Imported
from bowen.config.built_in import add_built_in
from providers.models import Provider

pytestmark = pytest.mark.fake_clock

FREE_TIERS = ["exa_free", "parallel_free", "tavily_free"]


def switched_on():
    return [row.name for row in Provider.objects.filter(enabled=True) if row.adapter.role == "public_engine"]


def test_a_new_install_has_them_on_after_the_public_pages(db):
    add_built_in()
    assert switched_on() == ["duckduckgo", "bing_web", *FREE_TIERS]


def test_an_install_that_has_started_before_gets_them_switched_off(db):
    add_built_in()
    Provider.objects.filter(name__in=FREE_TIERS).delete()
    Imported.objects.filter(path__endswith="_free").delete()
    add_built_in()
    assert list(Provider.objects.filter(enabled=False).values_list("name", flat=True)) == FREE_TIERS


async def test_with_no_key_a_search_goes_on_to_the_first_that_answers_and_costs_nothing(world):
    for kind in ("duckduckgo", "bing_web", "exa_free", "parallel_free"):
        (await world.add(kind)).behaviour.fault = "blocked"
    await world.add("tavily_free")
    reply = await world.search()
    assert (reply.provider, reply.cost_usd, reply.attempts[-1].credits) == ("tavily_free", 0, 0)


@pytest.mark.parametrize("kind", ["exa_free", "tavily_free"])
async def test_past_its_allowance_it_gets_no_call_until_the_time_that_it_named_even_after_a_restart(world, kind):
    tier = await world.add(kind)
    tier.behaviour.fault, tier.behaviour.retry_after = "throttled", 2 * 86400
    await world.many(2)
    await world.restart()
    world.skip(2 * 86400 - 60)
    await world.many(1, providers=[kind])
    calls_while_waiting, tier.behaviour.fault = tier.call_count, None
    world.skip(120)
    assert (calls_while_waiting, (await world.search()).provider) == (1, kind)


async def test_it_does_not_stand_in_for_its_own_vendors_spent_key(world, settings):
    settings.BOWEN_KEYLESS = "on"
    (await world.add("tavily", name="paid")).behaviour.fault = "spent"
    own, _ = await world.add("tavily_free"), await world.add("exa_free")
    assert ((await world.search()).provider, own.call_count) == ("exa_free", 0)


@pytest.mark.parametrize("fields", [{"mode": "free"}, {"providers": ["tavily_free"]}])
async def test_beside_its_vendors_key_it_serves_a_call_that_asks(world, fields):
    await world.add("tavily")
    await world.add("tavily_free")
    assert (await world.search(**fields)).provider == "tavily_free"


@pytest.mark.parametrize(
    ("setting", "fields"), [("off", {"mode": "free"}), ("auto", {}), ("on", {"providers": ["wiki"]})]
)
async def test_they_get_no_query_that_a_public_page_would_not(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    (await world.add("brave")).behaviour.fault = "invalid"
    (await world.add("http", name="wiki", private=True)).behaviour.fault = "invalid"
    tiers = [await world.add(kind) for kind in FREE_TIERS]
    await world.token(private_providers=["wiki"])
    with pytest.raises(SearchError):
        await world.search(client="app", **fields)
    assert [tier.call_count for tier in tiers] == [0, 0, 0]


async def sessions_around_a_restart(world, settings, secret_key):
    parallel = await world.add("parallel_free")
    await world.search()
    settings.SECRET_KEY = secret_key
    await world.restart()
    await world.search()
    return [call.json["params"]["arguments"]["session_id"] for call in parallel.calls]


async def test_an_install_keeps_one_session_at_parallel(world, settings):
    before, after = await sessions_around_a_restart(world, settings, settings.SECRET_KEY)
    assert before == after != ""


async def test_another_install_has_another_session_at_parallel(world, settings):
    ours, theirs = await sessions_around_a_restart(world, settings, "the secret key of another install")
    assert ours != theirs

"""When a keyless engine gets a query."""

import pytest

from balancer.core.errors import SearchError
from providers.models import Provider

pytestmark = pytest.mark.fake_clock

# Calls that may end at a keyless engine, each with the setting that it needs.
MAY_FALL_BACK = pytest.mark.parametrize(
    ("setting", "fields"),
    [
        ("on", {}),
        ("on", {"mode": "merge"}),
        ("auto", {"mode": "smart"}),
        ("auto", {"providers": ["tavily", "duckduckgo"]}),
    ],
)


async def add_both(world, **fields):
    return await world.add("tavily", **fields), await world.add("duckduckgo")


async def test_a_slow_key_sends_no_query_to_an_engine_by_default(world):
    _, engine = await add_both(world, latency=3.3)
    await world.search()
    assert engine.call_count == 0


async def test_page_2_sends_no_query_to_an_engine_by_default(world):
    _, engine = await add_both(world)
    await world.search(page=2, max_results=20)
    assert engine.call_count == 0


@pytest.mark.parametrize("mode", ["first", "merge"])
async def test_a_failed_key_gives_an_error_that_names_the_setting(world, mode):
    tavily, _ = await add_both(world)
    tavily.behaviour.fault = "outage"
    with pytest.raises(SearchError, match="mode free, or set BOWEN_KEYLESS=on"):
        await world.search(mode=mode)


async def test_a_client_that_is_allowed_only_an_engine_is_told_how_to_ask_for_it(world):
    await add_both(world)
    await world.token(allowed_providers=["duckduckgo"])
    with pytest.raises(SearchError, match="BOWEN_KEYLESS=on"):
        await world.search(client="app")


@pytest.mark.parametrize("fields", [{"enabled": False}, {"private": True}, {"keys": 0}])
async def test_an_engine_serves_while_no_search_provider_is_set_up(world, fields):
    await add_both(world, **fields)
    reply = await world.search()
    assert (reply.provider, reply.notes) == ("duckduckgo", [])


@pytest.mark.parametrize("damage", [{"reset_timezone": "Nowhere/Else"}, {"kind": "uninstalled"}])
async def test_a_provider_that_cannot_be_loaded_still_counts_as_set_up(world, damage):
    _, engine = await add_both(world)
    await world.change(Provider.objects.get(name="tavily"), **damage)
    await world.many(1)
    assert engine.call_count == 0


@pytest.mark.parametrize("fields", [{"mode": "free"}, {"providers": ["duckduckgo"]}])
async def test_an_engine_serves_a_call_that_asks_for_it(world, fields):
    await add_both(world)
    assert (await world.search(**fields)).provider == "duckduckgo"


async def test_naming_one_engine_does_not_ask_for_another(world):
    tavily, engine = await add_both(world)
    other = await world.add("bing_web")
    tavily.behaviour.fault = engine.behaviour.fault = "outage"
    await world.many(1, providers=["duckduckgo"])
    assert other.call_count == 0


async def test_with_no_key_the_engines_give_later_pages_for_each_other(world):
    await world.add("duckduckgo")
    await world.add("bing_web")
    assert (await world.search(page=2, max_results=10)).results


@MAY_FALL_BACK
async def test_a_note_says_when_an_engine_served_in_a_keyed_providers_place(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    tavily, _ = await add_both(world)
    tavily.behaviour.fault = "outage"
    assert "Fell back to duckduckgo, a keyless engine." in (await world.search(**fields)).notes


@MAY_FALL_BACK
async def test_a_fallback_promises_no_next_page(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    tavily, _ = await add_both(world)
    tavily.behaviour.fault = "outage"
    assert (await world.search(**fields)).next_page is None


@MAY_FALL_BACK
async def test_an_engine_is_no_hedge(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    _, engine = await add_both(world, latency=3.3)
    await world.search(**fields)
    assert engine.call_count == 0


@MAY_FALL_BACK
@pytest.mark.parametrize("fault", [None, "outage"])
async def test_an_engine_gives_no_later_page(world, settings, setting, fields, fault):
    settings.BOWEN_KEYLESS = setting
    tavily, engine = await add_both(world)
    tavily.behaviour.fault = fault
    await world.many(1, page=2, max_results=20, **fields)
    assert engine.call_count == 0


@MAY_FALL_BACK
async def test_an_engine_gives_no_second_opinion_on_an_empty_list(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    tavily, engine = await add_both(world)
    tavily.behaviour.fault = "empty"
    await world.search(**fields)
    assert engine.call_count == 0


@MAY_FALL_BACK
@pytest.mark.parametrize("rate", ["12/min", "1/min"])
async def test_an_engine_is_no_way_round_a_keys_pace(world, settings, setting, fields, rate):
    settings.BOWEN_KEYLESS = setting
    _, engine = await add_both(world, rate_limit=rate)
    await world.many(6, 3, **fields)
    assert engine.call_count == 0


@MAY_FALL_BACK
async def test_an_engine_serves_once_a_key_that_was_waited_for_has_failed(world, settings, setting, fields):
    settings.BOWEN_KEYLESS = setting
    tavily, _ = await add_both(world, rate_limit="12/min")
    await world.search()
    tavily.behaviour.fault = "invalid"
    assert (await world.search(**fields)).provider == "duckduckgo"

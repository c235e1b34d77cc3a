import asyncio

import pytest

from balancer.cache.shared import clear_cache
from balancer.core.errors import SearchError
from balancer.models import CacheSettings
from providers.models import Provider

pytestmark = pytest.mark.fake_clock


async def test_a_repeat_is_served_at_no_cost_until_it_expires(world):
    tavily = await world.add("tavily", price=0.01)
    first = await world.search("tides")
    world.skip(299)
    second = await world.search("  tides ")

    assert (second.cached, second.results, second.attempts, tavily.call_count) == (True, first.results, [], 1)
    assert [(row.cached, row.cost, row.saved) for row in world.rows()] == [(False, 0.01, 0), (True, 0, 0.01)]
    world.skip(2)
    assert not (await world.search("tides")).cached


@pytest.mark.parametrize(
    "option",
    [
        {"max_results": 6},
        {"mode": "merge"},
        {"providers": ["tavily"]},
        {"topic": "news"},
        {"search_depth": "advanced"},
        {"time_range": "day"},
        {"start_date": "2026-01-01"},
        {"end_date": "2026-01-01"},
        {"include_domains": ["clay.example"]},
        {"exclude_domains": ["clay.example"]},
        {"country": "jp"},
        {"language": "zh"},
        {"include_answer": True},
        {"cache": False},
    ],
    ids=lambda option: next(iter(option)),
)
async def test_every_option_that_changes_the_result_misses(world, option):
    tavily = await world.add("tavily")
    await world.search("tides")

    assert not (await world.search("tides", **option)).cached
    assert tavily.call_count == 2


async def test_a_budget_shares_the_entry_and_does_not_cut_it(world):
    await world.add("tavily")
    short = await world.search("tides", max_chars=1500)
    whole = await world.search("tides")

    assert (short.truncated, whole.cached, whole.truncated) == (True, True, False)
    assert len(whole.results[0].snippet) > len(short.results[0].snippet)


@pytest.mark.parametrize("fault", ["empty", "outage"])
async def test_empty_and_failed_replies_are_not_kept(world, fault):
    tavily = await world.add("tavily")
    tavily.behaviour.fault = fault
    await world.many(1, query="tides", max_results=3)
    tavily.behaviour.fault = None

    reply = await world.search("tides", max_results=3)

    assert (len(reply.results), reply.cached) == (3, False)


async def test_results_of_a_provider_that_is_switched_off_are_not_served(world):
    await world.add("tavily")
    await world.add("brave")
    await world.search("tides")
    await world.change(Provider.objects.get(name="tavily"), enabled=False)

    assert (await world.search("tides")).provider == "brave"


async def test_the_least_recently_used_entry_goes_first(world):
    await world.add("tavily")
    await world.change(CacheSettings.load(), max_items=2)
    for query in "abac":
        await world.search(query)

    assert [(await world.search(query)).cached for query in "acb"] == [True, True, False]


async def test_clearing_and_switching_off_reach_a_running_gateway(world):
    tavily = await world.add("tavily")
    await world.search("tides")
    clear_cache()
    await world.sync()
    await world.search("tides")
    await world.change(CacheSettings.load(), enabled=False)
    await world.many(2, query="tides")

    assert tavily.call_count == 4


async def test_when_every_provider_fails_an_expired_entry_is_served_for_a_day(world):
    tavily = await world.add("tavily")
    first = await world.search("tides")
    tavily.behaviour.fault = "outage"
    world.skip(7200)

    reply = await world.search("tides")

    assert (reply.stale, reply.results, world.rows()[-1].outcome) == (True, first.results, "stale")
    assert "120 minutes ago" in reply.notes[0]
    assert isinstance((await world.many(1, query="tides", cache=False))[0], SearchError)
    world.skip(86400)
    assert isinstance((await world.many(1, query="tides"))[0], SearchError)


async def test_identical_searches_share_one_call_and_each_has_its_row(world):
    tavily = await world.add("tavily", latency=0.5, price=0.01)

    replies = await world.many(100, 100, query="tides")

    assert (tavily.call_count, len({reply.id for reply in replies})) == (1, 100)
    assert (len(world.rows()), sum(row.cost for row in world.rows())) == (100, 0.01)


async def test_the_shared_call_goes_on_when_its_first_caller_leaves(world):
    tavily = await world.add("tavily", latency=0.5, price=0.01)
    first = asyncio.ensure_future(world.search("tides"))
    await asyncio.sleep(0.1)
    second = asyncio.ensure_future(world.search("tides"))
    await asyncio.sleep(0.1)
    first.cancel()

    assert len((await second).results) == 5
    await asyncio.sleep(0.1)
    assert tavily.call_count == 1
    assert [(row.outcome, row.cost) for row in world.rows()] == [("cancelled", 0.01), ("ok", 0)]


async def test_a_search_that_arrives_as_the_last_caller_leaves_is_served(world):
    await world.add("tavily", latency=0.5)
    first = asyncio.ensure_future(world.search("tides"))
    await asyncio.sleep(0.1)
    first.cancel()
    await asyncio.sleep(0)

    assert len((await world.search("tides")).results) == 5


async def test_a_search_that_joins_a_dying_one_keeps_its_own_deadline(world):
    tavily = await world.add("tavily", timeout=30)
    tavily.behaviour.fault = "stall"
    first = asyncio.ensure_future(world.many(1, query="tides"))
    await asyncio.sleep(19.5)
    tavily.behaviour.fault = None

    assert len((await world.search("tides")).results) == 5
    assert (await first)[0].status == 504

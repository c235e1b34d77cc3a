import asyncio
from datetime import UTC, datetime

import pytest

from balancer.core.errors import SearchError
from tests.support.replies import served

pytestmark = pytest.mark.fake_clock


def refusals(replies):
    return {(error.status, error.code) for error in replies if isinstance(error, SearchError)}


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ({"rate_limit": "7/min"}, "rate_limited"),
        ({"daily_limit": 7}, "daily_limit_reached"),
        ({"monthly_limit": 7}, "monthly_limit_reached"),
        ({"run_limit": 7}, "run_limit_reached"),
        ({"monthly_budget": 0.07}, "budget_exceeded"),
    ],
)
async def test_a_limit_holds_under_concurrent_calls(world, limit, code):
    tavily = await world.add("tavily", latency=0.1, price=0.01)
    await world.token("app", **limit)

    replies = await world.many(40, 40, client="app", run="r1")

    assert (served(replies), tavily.call_count, refusals(replies)) == (7, 7, {(429, code)})
    assert all(error.retry_after for error in replies if isinstance(error, SearchError))
    assert [row.outcome for row in world.rows()].count("refused") == 33
    assert served(await world.many(1)) == 1  # another client


async def test_a_rate_is_a_sliding_window(world):
    await world.add("tavily")
    await world.token("app", rate_limit="2/min")
    await world.search(client="app")
    await asyncio.sleep(40)
    await world.search(client="app")

    assert (await world.many(1, client="app"))[0].retry_after == 20
    await asyncio.sleep(20.1)
    assert served(await world.many(2, client="app")) == 1


async def test_a_daily_count_survives_a_restart_and_resets_at_midnight(world):
    world.set_time(datetime(2026, 4, 7, 23, 58, tzinfo=UTC))
    await world.add("tavily")
    await world.token("app", daily_limit=3)
    await world.many(2, client="app")
    await world.restart()

    assert served(await world.many(3, client="app")) == 1
    world.skip(180)
    assert served(await world.many(5, client="app")) == 3


async def test_a_looping_run_is_told_to_stop_and_other_runs_go_on(world):
    await world.add("tavily")
    await world.token("app", run_limit=2)

    *_, error = await world.many(3, client="app", run="r1")

    assert "Do not search again" in error.message
    assert served(await world.many(2, client="app", run="r2")) == 2


async def test_the_installs_budget_covers_all_clients_but_not_free_or_cached_searches(world):
    await world.add("tavily", price=0.01)
    await world.add("duckduckgo")
    await world.token("app")
    await world.route(monthly_budget=0.02)
    await world.search("kiln glaze")
    await world.search(client="app")

    assert refusals(await world.many(1)) == {(429, "budget_exceeded")}
    assert (await world.search("kiln glaze")).cached
    assert (await world.search(mode="free")).provider == "duckduckgo"


async def test_a_budget_holds_in_a_merge(world):
    for kind in ("tavily", "brave", "exa"):
        await world.add(kind, price=0.01)
    await world.token("app", monthly_budget=0.05)

    await world.many(5, 5, client="app", mode="merge")

    assert sum(row.cost for row in world.rows()) == pytest.approx(0.05)


async def test_one_clients_spent_budget_does_not_fail_anothers_identical_search(world):
    await world.add("tavily", price=0.01, latency=0.1)
    await world.token("poor", monthly_budget=0)

    searches = (world.search("tides", client="poor"), world.search("tides"))

    assert [type(each).__name__ for each in await asyncio.gather(*searches, return_exceptions=True)] == [
        "SearchError",
        "SearchReply",
    ]


async def test_a_client_reaches_only_its_allowed_providers_cache_included(world):
    await world.add("tavily")
    await world.add("brave")
    await world.token("app", allowed_providers=["brave"])
    await world.search("tides")

    assert (await world.search("tides", client="app")).providers == ["brave"]
    assert refusals(await world.many(1, client="app", providers=["tavily"])) == {(403, "forbidden")}


async def test_past_a_budget_free_credits_still_serve(world):
    await world.add("tavily", price=0.01)
    await world.add("brave", price=0.01, free_credits=3)
    await world.route(monthly_budget=0)

    replies = await world.many(4)

    assert (served(replies), refusals(replies)) == (3, {(429, "budget_exceeded")})


async def test_a_search_that_is_turned_away_uses_up_no_count(world):
    await world.add("tavily")
    await world.token("app", daily_limit=2)
    await world.many(3, client="app", providers=["nope"])

    assert served(await world.many(3, client="app")) == 2

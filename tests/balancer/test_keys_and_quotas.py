import asyncio
from collections import Counter
from datetime import UTC, datetime

import pytest

from balancer.core.errors import SearchError
from balancer.models import Usage
from providers.models import ApiKey, Provider
from tests.support.outages import table_unavailable
from tests.support.replies import served

pytestmark = pytest.mark.fake_clock


def shares(simulator, since=0):
    calls = Counter(call.key for call in simulator.calls[since:])
    return [calls[key] for key in simulator.keys]


@pytest.mark.parametrize("at_once", [1, 16])
async def test_the_faster_key_gets_most_calls_and_the_share_follows_a_swap(world, at_once):
    tavily = await world.add("tavily", 2)
    first, second = tavily.keys.values()
    for fast, slow, position in ((first, second, 0), (second, first, 1)):
        fast.latency, slow.latency, since = 0.1, 0.5, tavily.call_count
        await world.many(500, at_once)
        assert shares(tavily, since)[position] / (tavily.call_count - since) >= 0.75


async def test_providers_of_equal_priority_share_by_weight(world):
    tavily = await world.add("tavily", priority=0, weight=3)
    await world.add("brave", priority=0, weight=1)

    await world.many(400, 8)

    assert tavily.call_count == pytest.approx(300, abs=30)


async def test_a_large_pool_finds_its_one_good_key(world):
    tavily = await world.add("tavily", 40)
    for behaviour in list(tavily.keys.values())[1:]:
        behaviour.fault = "spent"

    assert served(await world.many(30)) == 30
    assert tavily.call_count <= 30 + 39


@pytest.mark.parametrize(("rate", "searches"), [(5, 20), (1, 4)])
async def test_a_paced_key_serves_a_burst_without_a_429(world, rate, searches):
    tavily = await world.add("tavily", rate_limit=f"{rate}/s", latency=0.05)
    tavily.behaviour.rate = (rate, 1.0)

    assert served(await world.many(searches, searches)) == searches
    assert [call.status for call in tavily.calls] == [200] * searches


async def test_a_burst_is_spread_over_every_paced_key(world):
    tavily = await world.add("tavily", 4, rate_limit="1/s")

    replies = await world.many(12, 12)

    assert (shares(tavily), max(reply.latency_ms for reply in replies)) == ([3] * 4, 2200)


@pytest.mark.parametrize(("rate_limit", "slowest_ms"), [("", 2200), ("2/s", 1100)])
async def test_an_adapters_own_rate_limit_paces_its_keys_until_an_operator_sets_one(
    world, monkeypatch, rate_limit, slowest_ms
):
    monkeypatch.setattr(type(Provider(kind="tavily").adapter), "rate_limit", "1/s")
    await world.add("tavily", rate_limit=rate_limit)

    assert max(reply.latency_ms for reply in await world.many(3, 3)) == slowest_ms


async def test_a_search_takes_another_provider_rather_than_wait(world):
    await world.add("tavily", rate_limit="1/s")
    await world.add("brave")

    assert [(reply.provider, reply.latency_ms) for reply in await world.many(2)] == [("tavily", 0), ("brave", 0)]


async def test_a_short_throttle_is_waited_for_before_a_keyless_engine(world, settings):
    settings.BOWEN_KEYLESS = "on"
    tavily = await world.add("tavily")
    await world.add("duckduckgo")
    tavily.behaviour.rate = (1, 1)

    assert [reply.provider for reply in await world.many(2)] == ["tavily", "tavily"]


async def test_a_turn_beyond_the_deadline_is_refused_at_once(world):
    await world.add("tavily", rate_limit="1/min")
    await world.search()

    with pytest.raises(SearchError) as caught:
        await world.search()

    assert (caught.value.status, caught.value.retry_after, world.rows()[-1].latency_ms) == (503, 66, 0)


async def test_keys_of_one_account_share_a_rate_a_quota_and_a_throttle(world):
    tavily = await world.add("tavily", 3, rate_limit="2/s", monthly_limit=6, key_fields={"account": "team"})
    tavily.behaviour.rate = (2, 1.0)

    assert served(await world.many(8, 8)) == 6
    assert [call.status for call in tavily.calls] == [200] * 6

    await world.change(Provider.objects.get(name="tavily"), monthly_limit=None)
    await world.add("brave")
    await asyncio.sleep(3)
    tavily.behaviour.fault = "throttled"
    await world.search()
    assert [(await world.breaker("tavily", number)).standing for number in range(3)] == ["throttled"] * 3


async def test_a_limit_is_counted_in_the_providers_own_credits(world):
    tavily = await world.add("tavily", monthly_limit=7, latency=0.1)
    await world.add("brave")

    assert served(await world.many(10, 10, search_depth="advanced")) == 10
    assert tavily.call_count == 3
    assert "monthly limit" in (await world.search(search_depth="advanced")).attempts[0].detail
    assert (await world.search()).provider == "tavily"  # one credit was left
    assert (await world.search()).provider == "brave"


async def test_a_call_that_was_not_billed_uses_no_quota(world):
    tavily = await world.add("tavily", monthly_limit=3)
    tavily.behaviour.fault = "refused"
    await world.many(5)
    tavily.behaviour.fault = None

    assert served(await world.many(5)) == 3


async def test_a_limit_set_later_counts_earlier_use_and_a_lowered_one_holds_at_once(world):
    await world.add("tavily")
    await world.many(10)
    await world.change(ApiKey.objects.get(), monthly_limit=1000)
    await world.many(1)
    await world.change(ApiKey.objects.get(), monthly_limit=13)

    assert served(await world.many(10)) == 2


async def test_an_orderly_stop_returns_the_unspent_block(world):
    await world.add("tavily", monthly_limit=1000)
    await world.many(3)
    assert Usage.objects.get(scope__startswith="credits:").drawn == 20_000_000

    await world.restart()

    assert Usage.objects.filter(scope__startswith="credits:").values_list("used", "drawn").get() == (3_000_000,) * 2


async def test_without_the_database_a_process_spends_a_quarter_of_what_was_left_and_then_owns_up(world):
    world.set_time(datetime(2026, 3, 10, tzinfo=UTC))  # so that the month does not end meanwhile
    await world.add("tavily", monthly_limit=44, latency=0.5)
    await world.many(4)
    await asyncio.sleep(6)

    with table_unavailable(Usage):
        assert served(await world.many(30)) == 10
        await asyncio.sleep(10)
        assert served(await world.many(5)) == 0
    await asyncio.sleep(3)

    assert served(await world.many(40, 4)) == 30


async def test_free_credits_go_first_and_cost_nothing(world):
    tavily = await world.add("tavily", 2, price=0.01)
    await world.change(ApiKey.objects.order_by("pk").last(), free_credits=5)

    await world.many(5)
    assert shares(tavily) == [0, 5]
    await world.many(3)

    assert sorted(row.cost for row in world.rows()) == [0] * 5 + [0.01] * 3


async def test_the_price_is_the_operators_to_edit(world):
    await world.add("tavily", price=0.004)

    await world.search(search_depth="advanced")

    attempt = world.rows()[0].attempts[0]
    assert (attempt["credits"], attempt["cost"], attempt["key"]) == (2, 0.008, ApiKey.objects.get().mask)


@pytest.mark.parametrize("spent_by", ["the limit", "the provider"])
async def test_a_quota_resets_at_midnight_in_its_own_zone(world, spent_by):
    world.set_time(datetime(2026, 4, 30, 15, 59, tzinfo=UTC))
    limit = {"monthly_limit": 1} if spent_by == "the limit" else {}
    tavily = await world.add("tavily", reset_timezone="Asia/Shanghai", **limit)
    tavily.behaviour.credits = 1
    assert served(await world.many(3)) == 1

    tavily.behaviour.credits = 1
    assert served(await world.many(1)) == 0
    world.set_time(datetime(2026, 4, 30, 16, 1, tzinfo=UTC))
    assert served(await world.many(1)) == 1


async def test_after_a_cooldown_a_key_takes_one_call_at_a_time_until_one_succeeds(world):
    tavily = await world.add("tavily", latency=0.2)
    tavily.behaviour.fault = "throttled"
    await world.many(1, timeout=0.5)
    tavily.behaviour.fault = None

    assert served(await world.many(5, 5)) == 5

    first, *others = (call.at for call in tavily.calls[1:])
    assert min(others) >= first + 0.2
    assert max(others) - min(others) < 0.06


async def test_the_turns_of_callers_who_left_go_to_others(world):
    await world.add("tavily", rate_limit="1/s")
    searches = []
    for _ in range(120):
        searches.append(asyncio.ensure_future(asyncio.wait_for(world.search(), 5.05)))  # never just as its turn comes
        await asyncio.sleep(0.5)

    assert served(await asyncio.gather(*searches, return_exceptions=True)) >= 58


async def test_clients_take_turns_on_a_paced_key(world):
    tavily = await world.add("tavily", rate_limit="5/s")
    tavily.behaviour.rate = (5, 1.0)
    flood = asyncio.create_task(world.many(150, 150, client="flood"))
    await asyncio.sleep(1)

    quiet = await world.many(20, client="quiet")
    flooded = await flood

    assert served(quiet) == 20 and max(reply.latency_ms for reply in quiet) <= 440  # two turns
    assert {(each.status, each.code) for each in flooded if isinstance(each, SearchError)} == {(503, "overloaded")}
    assert {call.status for call in tavily.calls} == {200}
    assert tavily.call_count >= 18 / 0.22  # the key never stood idle


async def test_a_throttled_provider_that_has_no_key_is_waited_for(world):
    searxng = await world.add("searxng", latency=0.1)
    searxng.behaviour.fault, searxng.behaviour.retry_after = "throttled", 1
    asyncio.get_running_loop().call_later(0.5, setattr, searxng.behaviour, "fault", None)

    assert served(await world.many(8, 8)) == 8


async def test_moving_keys_between_accounts_does_not_start_their_limit_afresh(world):
    await world.add("tavily", 2, monthly_limit=10)
    await world.many(6)
    for account in ("team", "renamed"):
        await world.sync()
        for key in ApiKey.objects.all():
            await world.change(key, account=account)

    assert served(await world.many(10)) == 4

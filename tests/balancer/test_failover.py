import asyncio
from datetime import UTC, datetime

import pytest

from balancer.core.errors import SearchError
from bowen.demo.simulators import SimReply
from tests.support.replies import outcomes, served

pytestmark = pytest.mark.fake_clock


async def test_bad_keys_are_told_apart_and_cost_few_calls(world):
    tavily = await world.add("tavily", 4, latency=0.1)
    for behaviour, fault in zip(tavily.keys.values(), ("invalid", "spent", "throttled"), strict=False):
        behaviour.fault = fault

    assert served(await world.many(400, 16)) == 400

    assert tavily.call_count - 400 <= 25
    rows = [await world.breaker("tavily", number) for number in range(4)]
    assert [row.standing for row in rows] == ["invalid", "spent", "throttled", "ok"]
    assert "HTTP 432" in rows[1].standing_reason
    assert rows[1].standing_until.day == 1
    assert {row.state for row in rows} == {"closed"}


async def test_a_rejected_key_and_then_a_dead_provider_fail_no_search(world):
    tavily, _brave = await world.add("tavily", 2), await world.add("brave")
    next(iter(tavily.keys.values())).fault = "invalid"
    assert {reply.provider for reply in await world.many(10)} == {"tavily"}

    tavily.behaviour.fault = "outage"
    assert {reply.provider for reply in await world.many(10)} == {"brave"}


@pytest.mark.parametrize("keys", [1, 3])
@pytest.mark.parametrize("fault", ["stall", "outage"])
async def test_a_provider_that_breaks_delays_nobody_and_is_soon_left_alone(world, fault, keys):
    tavily, _brave = await world.add("tavily", keys, latency=0.1), await world.add("brave", latency=0.1)
    await world.many(100, 16)
    tavily.behaviour.fault, before = fault, tavily.call_count

    replies = await world.many(300, 16)

    assert served(replies) == 300
    assert max(reply.latency_ms for reply in replies) <= 1000
    assert tavily.call_count - before <= 40
    assert (await world.breaker("tavily")).state == "open"


async def test_an_outage_is_retried_as_often_as_set_and_then_the_next_provider_serves(world):
    tavily, _brave = await world.add("tavily"), await world.add("brave")
    tavily.behaviour.fault = "outage"
    await world.route(retry_count=1)

    assert outcomes(await world.search()) == [("tavily", "outage"), ("tavily", "outage"), ("brave", "ok")]


async def test_stepping_past_bad_keys_is_not_a_retry(world):
    tavily = await world.add("tavily", 6)
    await world.route(retry_count=0)
    for behaviour in list(tavily.keys.values())[:5]:
        behaviour.fault = "invalid"

    assert served(await world.many(5)) == 5


async def test_after_a_timeout_another_provider_goes_first(world):
    tavily, _brave = await world.add("tavily", 2, timeout=1), await world.add("brave")
    tavily.behaviour.fault = "stall"
    await world.route(hedge_enabled=False)

    assert outcomes(await world.search()) == [("tavily", "timeout"), ("brave", "ok")]


async def test_a_refused_request_tries_no_other_key_and_harms_none(world):
    tavily, _brave = await world.add("tavily", 3), await world.add("brave")
    tavily.behaviour.fault = "refused"

    for _ in range(8):
        assert outcomes(await world.search()) == [("tavily", "refused"), ("brave", "ok")]


async def test_an_empty_list_gets_one_more_provider_and_is_then_believed(world):
    simulators = [await world.add(kind) for kind in ("tavily", "brave", "exa")]
    for simulator in simulators[:2]:
        simulator.behaviour.fault = "empty"

    reply = await world.search()

    assert (reply.results, outcomes(reply)) == ([], [("tavily", "empty"), ("brave", "empty")])
    assert world.rows()[0].outcome == "empty"


async def test_a_retired_api_gets_one_call_and_its_keys_are_not_blamed(world):
    bing, _brave = await world.add("bing", 3), await world.add("brave")
    bing.behaviour.fault = "retired"

    assert {reply.provider for reply in await world.many(3)} == {"brave"}

    assert bing.call_count == 1
    assert (await world.breaker("bing")).standing == "retired"
    assert [(await world.breaker("bing", number)).standing for number in range(3)] == ["ok"] * 3


async def test_a_blocked_engine_cools_for_ten_minutes_while_the_next_answers(world):
    duckduckgo, _bing = await world.add("duckduckgo"), await world.add("bing_web")
    duckduckgo.behaviour.fault = "blocked"

    reply = await world.search(max_results=2)
    assert (len(reply.results), outcomes(reply)) == (2, [("duckduckgo", "blocked"), ("bing_web", "ok")])
    assert (await world.breaker("duckduckgo")).standing == "blocked"

    duckduckgo.behaviour.fault = None
    await asyncio.sleep(590)
    assert (await world.search()).provider == "bing_web"
    await asyncio.sleep(11)
    assert (await world.search()).provider == "duckduckgo"


async def test_a_blocked_engine_with_no_fallback_is_an_error_not_an_empty_list(world):
    (await world.add("duckduckgo")).behaviour.fault = "blocked"

    with pytest.raises(SearchError, match="duckduckgo: blocked") as caught:
        await world.search()
    assert caught.value.status == 502


async def test_unrelated_hits_fail_over_and_are_not_kept(world):
    bing, duckduckgo = await world.add("bing_web"), await world.add("duckduckgo")
    bing.behaviour.fault = "unrelated"
    duckduckgo.behaviour.fault = "outage"
    with pytest.raises(SearchError, match="bing_web: unrelated"):
        await world.search("kiln glaze recipes")

    duckduckgo.behaviour.fault = None
    reply = await world.search("kiln glaze recipes")
    assert (reply.cached, outcomes(reply)) == (False, [("bing_web", "unrelated"), ("duckduckgo", "ok")])


async def test_keyless_engines_come_after_every_keyed_provider_and_the_reply_says_so(world, settings):
    settings.BOWEN_KEYLESS = "on"
    await world.add("duckduckgo", priority=-5)
    tavily = await world.add("tavily")
    assert (await world.search()).provider == "tavily"

    tavily.behaviour.fault = "spent"
    assert (await world.search()).notes == ["Fell back to duckduckgo, a keyless engine."]


async def test_the_error_names_provider_and_cause_and_never_the_key(world):
    tavily = await world.add("tavily")
    tavily.behaviour.fault, tavily.behaviour.echo_key = "invalid", True

    for _ in range(2):  # the second search knows the key to be bad, and still says why
        with pytest.raises(SearchError, match="tavily: .*HTTP 401") as caught:
            await world.search()
        assert next(iter(tavily.keys)) not in str(caught.value.body())
    assert tavily.call_count == 1


async def test_the_deadline_ends_a_search_and_a_short_one_opens_no_breaker(world):
    await world.add("tavily", latency=0.5)

    errors = await world.many(10, timeout=0.2)

    assert {(error.status, error.code) for error in errors} == {(504, "deadline_exceeded")}
    assert {row.latency_ms for row in world.rows()} == {200}
    assert (await world.breaker("tavily")).state == "closed"


async def test_a_short_throttle_of_every_key_clears_unaided(world):
    tavily = await world.add("tavily", 3)
    tavily.behaviour.fault, tavily.behaviour.retry_after = "throttled", 2
    first = asyncio.ensure_future(world.search())
    await asyncio.sleep(0.1)
    tavily.behaviour.fault = None
    await asyncio.sleep(3)

    assert (await world.search()).latency_ms == 0
    assert (await first).latency_ms == pytest.approx(2000, abs=10)  # it waited rather than fail


async def test_a_spent_key_is_tried_once(world):
    tavily = await world.add("tavily", 2)
    spent = next(iter(tavily.keys))
    tavily.keys[spent].fault = "spent"

    assert served(await world.many(20)) == 20

    assert [call.key for call in tavily.calls].count(spent) == 1
    assert (await world.breaker("tavily", 0)).standing == "spent"


async def test_a_rejected_key_gets_one_probe_an_hour(world):
    tavily, _brave = await world.add("tavily", latency=0.1), await world.add("brave")
    tavily.behaviour.fault = "invalid"
    await world.search()
    world.skip(3601)
    await world.many(10, 10)
    assert tavily.call_count == 2

    tavily.behaviour.fault = None
    world.skip(3601)
    assert (await world.search()).provider == "tavily"
    assert (await world.breaker("tavily", 0)).standing == "ok"


async def test_an_unreadable_reply_is_an_outage_that_may_have_been_billed(world):
    tavily = await world.add("tavily", price=0.01)
    tavily.behaviour.canned = [SimReply(500, b"{}", {}), SimReply(200, b"<html>", {})]

    await world.search()

    assert [(each["outcome"], each["cost"]) for each in world.rows()[0].attempts] == [
        ("outage", 0),
        ("outage", 0.01),
        ("ok", 0.01),
    ]


@pytest.mark.parametrize(("kind", "served_after_an_hour"), [("exa", 1), ("tavily_mcp", 1), ("tavily", 0)])
async def test_a_spent_key_is_tried_hourly_only_where_no_check_can_see_a_top_up(world, kind, served_after_an_hour):
    world.set_time(datetime(2026, 4, 7, tzinfo=UTC))
    simulator = await world.add(kind)
    simulator.behaviour.fault = "spent"
    await world.many(2)
    simulator.behaviour.fault = None
    world.skip(3601)

    assert served(await world.many(1)) == served_after_an_hour

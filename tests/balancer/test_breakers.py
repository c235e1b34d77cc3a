import asyncio

import pytest

from balancer.core.errors import SearchError
from balancer.models import Alert, Breaker
from bowen.demo.simulators import SimReply
from tests.support.replies import outcomes, served

pytestmark = pytest.mark.fake_clock


async def open_pair(world, fault="outage"):
    tavily, brave = await world.add("tavily", latency=0.1), await world.add("brave", latency=0.1)
    tavily.behaviour.fault = fault
    await world.many(5)
    assert (await world.breaker("tavily")).state == "open"
    return tavily, brave


async def test_an_open_breaker_is_passed_over_and_the_attempts_say_why(world):
    await open_pair(world)

    assert outcomes(await world.search()) == [("brave", "ok")]
    skipped = world.rows()[-1].attempts[0]
    assert (skipped["provider"], skipped["outcome"]) == ("tavily", "skipped")
    assert skipped["detail"].startswith("breaker open: HTTP 500")


@pytest.mark.parametrize(("status", "quoted"), [(500, "zebra"), (429, "zebra stripes")])
async def test_a_stored_reason_does_not_show_the_query_to_others(world, status, quoted):
    tavily = await world.add("tavily")
    await world.route(failure_threshold=1, retry_count=0)
    tavily.behaviour.canned = [SimReply(status, f'{{"detail": {{"error": "failed on {quoted}"}}}}'.encode(), {})]

    await world.many(1, query="zebra stripes", timeout=0.5)
    await world.sync()

    stored = str([*Breaker.objects.values(), *Alert.objects.values()])
    assert f"HTTP {status}" in stored and "zebra" not in stored


async def test_one_probe_runs_beside_the_search_and_nobody_waits_for_it(world):
    tavily, _brave = await open_pair(world)
    tavily.behaviour.fault, tavily.behaviour.latency, before = None, 2, tavily.call_count
    world.skip(31)

    replies = await world.many(8, 8)

    assert {(reply.provider, reply.latency_ms) for reply in replies} == {("brave", 100)}
    assert tavily.call_count - before == 1
    assert (await world.breaker("tavily")).state == "half_open"
    await asyncio.sleep(2)
    assert (await world.breaker("tavily")).state == "closed"


async def test_a_failed_probe_opens_the_breaker_for_another_cooldown(world):
    tavily, _brave = await open_pair(world)
    before = tavily.call_count
    world.skip(31)

    await world.many(10)

    assert tavily.call_count - before == 1
    assert (await world.breaker("tavily")).state == "open"


async def test_with_one_search_a_minute_few_wait_for_a_hung_provider(world):
    (await world.add("tavily")).behaviour.fault = "stall"
    await world.add("brave", latency=0.1)
    latencies = []
    for _ in range(60):
        latencies.append((await world.search()).latency_ms)
        await asyncio.sleep(11)  # long enough for a probe to time out
        world.skip(49)

    assert sum(latency > 100 for latency in latencies) == 5


async def test_the_only_provider_serves_again_the_moment_it_returns(world):
    tavily = await world.add("tavily")
    tavily.behaviour.fault = "outage"
    await world.many(4)
    before = tavily.call_count
    assert served(await world.many(5)) == 0
    assert tavily.call_count - before == 5  # one attempt each, and no retry

    tavily.behaviour.fault = None
    assert outcomes(await world.search()) == [("tavily", "ok")]
    assert (await world.breaker("tavily")).state == "closed"


async def test_an_open_breaker_is_tried_before_a_search_fails(world):
    tavily, brave = await open_pair(world)
    tavily.behaviour.fault, brave.behaviour.fault = None, "invalid"

    assert outcomes(await world.search()) == [("brave", "invalid"), ("tavily", "ok")]


async def test_a_lone_key_that_fails_three_calls_in_ten_still_serves_most_searches(world):
    tavily = await world.add("tavily", latency=0.1)
    tavily.behaviour.fault, tavily.behaviour.fault_rate = "outage", 0.3

    assert served(await world.many(1000, 16)) >= 940


async def test_an_outage_counts_against_the_key_when_a_sibling_succeeds(world):
    tavily = await world.add("tavily", 2)
    await world.route(failure_threshold=2)
    next(iter(tavily.keys.values())).fault = "outage"

    assert served(await world.many(40)) == 40

    assert tavily.call_count == 42
    assert [(await world.breaker("tavily", number)).state for number in (None, 0, 1)] == ["closed", "open", "closed"]


async def test_a_key_with_an_open_breaker_is_probed_and_comes_back(world):
    tavily = await world.add("tavily", 2, latency=0.1)
    await world.route(failure_threshold=1)
    broken = next(iter(tavily.keys.values()))
    broken.fault = "outage"
    await world.many(20)
    broken.fault = None
    world.skip(31)

    await world.many(2)

    assert (await world.breaker("tavily", 0)).state == "closed"


async def test_breakers_and_cooldowns_survive_a_restart(world):
    tavily, brave = await open_pair(world)
    await world.add("exa")
    brave.behaviour.fault = "spent"
    await world.search()
    calls = tavily.call_count, brave.call_count

    await world.restart()

    assert outcomes(await world.search()) == [("exa", "ok")]
    assert (tavily.call_count, brave.call_count) == calls


async def test_an_operator_can_hold_a_breaker_open_and_reset_it(world):
    tavily = await world.add("tavily")
    (await world.breaker("tavily")).hold_open()
    await world.sync()
    with pytest.raises(SearchError, match="held open by an operator"):
        await world.search()
    assert tavily.call_count == 0

    (await world.breaker("tavily")).reset()
    await world.sync()
    assert (await world.search()).provider == "tavily"


async def test_a_reset_returns_a_spent_key_to_use(world):
    tavily = await world.add("tavily")
    tavily.behaviour.fault = "spent"
    await world.many(1)
    tavily.behaviour.fault = None
    (await world.breaker("tavily", 0)).reset()
    await world.sync()

    assert served(await world.many(1)) == 1


async def test_with_breakers_off_no_outage_is_remembered(world):
    tavily, _brave = await world.add("tavily"), await world.add("brave")
    await world.route(breaker_enabled=False)
    tavily.behaviour.fault = "outage"

    await world.many(10)

    assert tavily.call_count == 30
    assert (await world.breaker("tavily")).state == "closed"


async def test_a_caller_who_leaves_counts_for_nothing_but_the_cost_is_recorded(world):
    (await world.add("tavily", price=0.01)).behaviour.fault = "stall"
    for _ in range(6):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(world.search(), 5)
    await asyncio.sleep(0.1)

    assert [(row.outcome, row.cost, row.attempts[0]["outcome"]) for row in world.rows()] == [
        ("cancelled", 0.01, "cancelled")
    ] * 6
    assert (await world.breaker("tavily")).state == "closed"
    assert world.gateway.in_flight == 0


@pytest.mark.parametrize("echo", ["merger%20plans", "MERGER+PLANS", "'merger pl..."])
async def test_a_query_that_a_provider_echoes_is_not_kept_as_a_keys_reason(world, echo):
    (await world.add("tavily")).behaviour.canned = [SimReply(401, f'{{"detail": "no key for {echo}"}}'.encode())]
    await world.add("brave")
    await world.search("merger plans")
    assert (await world.breaker("tavily", 0)).standing_reason == "HTTP 401"

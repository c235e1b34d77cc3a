import asyncio
import random

import pytest

from tests.support.replies import outcomes

pytestmark = pytest.mark.fake_clock


def hedges(world):
    return [row for row in world.rows() if any(attempt["role"] == "rival" for attempt in row.attempts)]


async def test_a_slow_tail_is_cut_for_few_more_calls(world):
    draw = random.Random(1)
    pair = [await world.add(kind, latency=lambda _: 3 if draw.random() < 0.03 else 0.1) for kind in ("tavily", "brave")]

    latencies = sorted(reply.latency_ms for reply in await world.many(1000, 16))

    assert latencies[989] < 700
    assert sum(simulator.call_count for simulator in pair) <= 1060


async def test_the_loser_is_in_the_attempts_with_its_cost(world):
    tavily = await world.add("tavily", latency=0.1, price=0.008)
    await world.add("brave", latency=0.1, price=0.005)
    await world.search()
    tavily.behaviour.latency = 5

    reply = await world.search()

    assert (outcomes(reply), reply.latency_ms) == ([("tavily", "lost"), ("brave", "ok")], 400)
    assert world.rows()[-1].cost == 0.013


async def test_with_no_history_a_call_is_slow_after_three_seconds(world):
    await world.add("tavily", latency=8)
    await world.add("brave", latency=0.1)

    assert (await world.search()).latency_ms == 3100


async def test_a_hedge_never_uses_the_same_key(world):
    tavily = await world.add("tavily", latency=8)

    assert (await world.search()).latency_ms == 8000
    assert tavily.call_count == 1


async def test_a_provider_that_found_nothing_is_not_asked_again_when_its_slow_call_fails(world):
    tavily = await world.add("tavily", 2, latency=4)
    tavily.behaviour.fault = "outage"
    search = asyncio.ensure_future(world.search())
    await asyncio.sleep(1)
    tavily.behaviour.fault, tavily.behaviour.latency = "empty", 0.1

    assert outcomes(await search) == [("tavily", "outage"), ("tavily", "empty")]


async def test_hedging_can_be_switched_off(world):
    await world.add("tavily", latency=8)
    await world.add("brave")
    await world.route(hedge_enabled=False)

    assert outcomes(await world.search()) == [("tavily", "ok")]


async def test_advanced_searches_have_their_own_idea_of_slow(world):
    await world.add("tavily", latency=lambda call: 3 if call.json.get("search_depth") == "advanced" else 0.5)
    await world.add("brave", latency=0.5)

    async def mixed(count):
        await asyncio.gather(world.many(count * 4, 6), world.many(count, 10, search_depth="advanced"))

    await mixed(10)
    warm = len(hedges(world))
    await mixed(60)

    assert len(hedges(world)) == warm
    assert (await world.breaker("tavily")).state == "closed"


async def test_hedges_are_capped_when_everything_is_slow(world):
    pair = [await world.add(kind, latency=0.1) for kind in ("tavily", "brave")]
    await world.search()
    for simulator in pair:
        simulator.behaviour.latency = 2

    await world.many(100, 100)

    assert len(hedges(world)) == 15
    assert (await world.breaker("brave")).state == "closed"  # its calls lost only by starting later


async def test_when_the_breaker_opens_every_call_in_flight_gets_a_hedge_at_once(world):
    tavily = await world.add("tavily", latency=0.1)
    await world.add("brave", latency=0.1)
    await world.search()
    tavily.behaviour.fault = "stall"

    replies = await world.many(100, 100)

    assert {reply.latency_ms for reply in replies} == {400, 500}


async def test_a_call_that_loses_to_a_sibling_runs_on_and_its_answer_closes_the_breaker(world):
    tavily = await world.add("tavily", 2, latency=0.1)
    await world.route(failure_threshold=1)
    await world.many(4)
    next(iter(tavily.keys.values())).latency = 5
    while ("tavily", "lost") not in outcomes(await world.search()):
        pass
    assert (await world.breaker("tavily", 0)).state == "open"

    await asyncio.sleep(5)

    assert (await world.breaker("tavily", 0)).state == "closed"
    assert (await world.breaker("tavily")).state == "closed"


async def test_a_hedge_that_fails_is_replaced(world):
    (await world.add("tavily")).behaviour.fault = "stall"
    (await world.add("brave", latency=0.1)).behaviour.fault = "invalid"
    await world.add("exa", latency=0.1)

    reply = await world.search()

    assert (outcomes(reply), reply.latency_ms) == ([("tavily", "lost"), ("brave", "invalid"), ("exa", "ok")], 3200)


async def test_when_every_keyed_provider_hangs_a_keyless_engine_still_answers_in_time(world, settings):
    settings.BOWEN_KEYLESS = "on"
    for kind in ("tavily", "brave"):
        (await world.add(kind)).behaviour.fault = "stall"
    await world.add("duckduckgo")

    reply = await world.search()

    assert (reply.provider, reply.latency_ms) == ("duckduckgo", 13000)


async def test_a_kind_of_call_that_is_always_slow_is_learnt_and_not_paid_for_twice(world):
    await world.add("tavily", latency=lambda call: 4 if call.json.get("search_depth") == "advanced" else 0.5)
    await world.add("brave", latency=0.5)
    servers = []
    for _ in range(4):
        servers.append((await world.search(search_depth="advanced")).provider)
        await world.many(2)

    assert (servers, len(hedges(world))) == (["brave", "tavily", "tavily", "tavily"], 1)

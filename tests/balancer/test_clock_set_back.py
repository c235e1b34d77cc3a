"""Pauses keep their length when the clock is set back an hour."""

import asyncio

import pytest

pytestmark = pytest.mark.fake_clock


async def test_a_throttled_key_comes_back_in_its_time(world):
    tavily = await world.add("tavily")
    tavily.behaviour.fault, tavily.behaviour.retry_after = "throttled", 60
    await world.many(1)
    tavily.behaviour.fault = None
    world.skip(-3600)
    await asyncio.sleep(61)
    assert (await world.search()).provider == "tavily"


async def test_an_open_breaker_is_probed_in_its_time(world):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    tavily.behaviour.fault = "outage"
    await world.many(6)
    assert (await world.breaker("tavily")).state == "open"
    tavily.behaviour.fault = None
    world.skip(-3600)
    await asyncio.sleep(31)
    await world.many(1)
    await asyncio.sleep(5)
    assert (await world.breaker("tavily")).state == "closed"


async def test_a_cached_reply_is_not_fresh_for_an_hour_longer(world):
    await world.add("tavily")
    await world.search("tides")
    world.skip(-3600)
    await asyncio.sleep(301)
    assert not (await world.search("tides")).cached

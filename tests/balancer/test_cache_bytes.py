import asyncio
from unittest.mock import AsyncMock

import pytest

from balancer.cache.shared import JsonSerializer, SharedCache
from balancer.core.reading_reply import Heading, ReplyPage
from balancer.models import CacheSettings
from bowen.demo.simulators.messages import json_reply
from tests.support.observed import sample

pytestmark = pytest.mark.fake_clock

MEBIBYTE = 2**20


def ten_pages(chars):
    results = [{"title": "Tides", "url": f"https://{n}.example/", "raw_content": "x" * chars} for n in range(10)]
    return json_reply({"results": results})


async def test_large_replies_fill_the_cache_to_its_bytes_and_push_out_the_oldest(world):
    tavily = await world.add("tavily")
    await world.change(CacheSettings.load(), max_megabytes=8)
    tavily.behaviour.canned = [ten_pages(60_000)] * 20
    for number in range(20):
        await world.search(f"tides {number}", max_results=10)
    await asyncio.sleep(1.5)

    assert len(world.gateway.cache) == 6
    assert 6 * 600_000 < sample("bowen_cache_bytes") <= 4 * MEBIBYTE
    assert [(await world.search(f"tides {number}", max_results=10)).cached for number in (19, 0)] == [True, False]

    await world.change(CacheSettings.load(), max_megabytes=5)
    assert 0 < world.gateway.cache.bytes <= 2.5 * MEBIBYTE


async def test_one_huge_reply_is_served_and_pushes_nothing_out(world):
    tavily = await world.add("tavily")
    await world.change(CacheSettings.load(), max_megabytes=2)
    await world.search("kilns")
    tavily.behaviour.canned = [ten_pages(60_000)]

    assert len((await world.search("tides", max_results=10)).results) == 10
    assert (len(world.gateway.cache), (await world.search("kilns")).cached) == (1, True)


async def kept(pages, *keys):
    return [key for key in keys if await pages.get(key, lambda _: True)]


async def test_large_pages_push_out_each_other_and_leave_the_small_ones(world):
    pages, large = world.gateway.cache.pages, ReplyPage("", "", "x" * 4_000_000)
    await pages.put("small", ReplyPage("", "", "Kilns."), private=False)
    for key in map(str, range(20)):
        await pages.put(key, large, private=False)
    assert await kept(pages, "small", *map(str, range(20))) == ["small", "16", "17", "18", "19"]


async def test_a_large_page_that_is_being_read_in_parts_stays(world):
    pages, large = world.gateway.cache.pages, ReplyPage("", "", "x" * 4_000_000)
    for key in map(str, range(10)):
        await pages.put(key, large, private=False)
        assert await kept(pages, "0") == ["0"]


async def test_a_page_from_redis_has_its_outline(world, monkeypatch):
    page, json = ReplyPage("", "", "Hot.", outline=[Heading("Kilns", 1, "kilns", 4)], outlined=True), JsonSerializer({})
    stored = json.loads(json.dumps((page, world.gateway.runtime.clock())))
    monkeypatch.setattr(SharedCache, "up", True)
    monkeypatch.setattr(SharedCache, "get", AsyncMock(return_value=stored))
    assert (await world.gateway.cache.pages.get("key", lambda _: True)).value == page

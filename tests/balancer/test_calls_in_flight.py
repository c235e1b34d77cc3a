import asyncio
from collections import Counter

import pytest

from balancer.core.callers import Caller, ClientConfig
from balancer.core.errors import SearchError
from balancer.core.reading_request import CrawlRequest
from balancer.core.request import parse
from balancer.limits.concurrency import MAX_READINGS, MAX_SEARCHES, CallsInFlight
from balancer.pipeline import crawl
from pagetext.workers import TEXT_WORKERS
from tests.support.observed import sample

pytestmark = pytest.mark.fake_clock


def ends(replies):
    return Counter((each.status, each.retry_after) if isinstance(each, SearchError) else 200 for each in replies)


async def test_2000_crawls_take_no_place_of_a_search_or_of_another_clients_crawl(world):
    await world.add("tavily", latency=3)

    def start(client):
        request = parse(CrawlRequest, {"url": "https://docs.example/", "limit": 1, "providers": ["tavily"]})
        return crawl(world.gateway, request, Caller(ClientConfig(client), "test"))

    flood = asyncio.gather(*(start("flood") for _ in range(2000)), return_exceptions=True)
    await asyncio.sleep(1)

    assert (await world.http.get("/ready")).status_code == 200
    assert ends(await asyncio.gather(start("quiet"), world.search(client="flood"))) == {200: 2}
    assert ends(await flood) == {200: MAX_READINGS * 7 // 8, (429, 1): 1125}


async def test_an_operator_can_cap_a_clients_calls_in_flight(world):
    await world.add("tavily", latency=1)
    await world.token("app", max_in_flight=3)

    assert ends(await world.many(5, 5, client="app")) == {200: 3, (429, 1): 2}
    assert ends(await world.many(9, 3, client="app")) == {200: 9}


def test_a_node_that_many_clients_have_filled_says_so():
    calls = CallsInFlight()
    for number in range(MAX_SEARCHES - 1):
        calls.searches.take(f"client {number}", 1)

    assert (calls.refusal().status, calls.refusal().message) == (
        503,
        "This worker is at its limit of 2,400 searches in flight.",
    )


async def test_the_workers_have_gauges(world):
    await TEXT_WORKERS.run(len, "tides", timeout=60)
    await asyncio.sleep(1.5)
    assert sample("bowen_workers", pool="text") == TEXT_WORKERS.stats().workers > 0

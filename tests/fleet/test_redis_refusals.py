"""A real Redis that answers, but refuses commands or has had its clock set back."""

import time

import pytest
import redis

from balancer.core import faults
from balancer.limits.rate_limiter import RateLimiter
from balancer.storage.redis import SharedRedis
from providers.units import Rate
from tests.support.fleet import new_fleet
from tests.support.services import Redis

pytestmark = pytest.mark.fleet


@pytest.fixture
def server():
    with Redis() as server, redis.Redis.from_url(server.url) as server.client:
        yield server


@pytest.fixture
async def shared(server):
    yield (shared := SharedRedis(server.url))
    await shared.close()


async def test_reads_go_on_after_a_refused_write(server, shared):
    server.client.set("kept", "value")
    server.client.config_set("maxmemory", 1)
    assert await shared.call(lambda: shared.client.set("new", "value")) is None
    assert await shared.call(lambda: shared.client.get("kept")) == b"value"


async def test_a_lost_connection_marks_redis_as_down(server, shared):
    server.stop()
    await shared.call(lambda: shared.client.get("kept"))
    assert (shared.up, faults.current()) == (False, [])


def test_a_refused_write_to_the_cache_is_a_named_fault(tmp_path):
    with new_fleet(tmp_path) as fleet, redis.Redis.from_url(fleet.redis.url) as client:
        fleet.add("tavily")
        node = fleet.node()
        client.config_set("maxmemory", 1)
        node.search("tides").raise_for_status()
        status = node.http.get("/status").json()
    assert (status["degraded"], [each["kind"] for each in status["faults"]]) == ([], ["redis_refuses"])


async def test_a_clients_rate_does_not_count_calls_from_the_future(server, shared):
    server.client.zadd("bowen:rate:client:1", {"call": (time.time() + 3600) * 1000})
    assert await RateLimiter(shared).admit("client:1", [Rate(1, 60)]) == [0]


async def test_a_keys_turn_is_not_an_hour_away_after_the_clock_is_set_back(server, shared):
    assert await RateLimiter(shared).book("key", 30).wait(5)
    for name in list(server.client.scan_iter()):
        server.client.set(name, float(server.client.get(name)) + 3_600_000)
    assert await RateLimiter(shared).book("key", 30).wait(5)

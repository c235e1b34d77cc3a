"""Searches whose results carry whole pages, with the cache at its default size."""

import time

import redis

from bench import servers
from bench.load import fresh
from bench.memory import watch_memory
from bench.pressure.common import Result, ask_all, metric, target_of
from bowen.demo.simulators.messages import json_reply
from tests.support.services import Redis

_SEARCHES = 600
_LIMIT_MB = 128


def run() -> Result:
    text = "The tide rises twice a day. " * (60_000 // 28)
    pages = [
        {"title": "Tides", "url": f"https://{n}.example/", "content": "Tides", "raw_content": text} for n in range(10)
    ]
    with Redis() as shared, servers.new_install(redis_url=shared.url) as install:
        install.add("tavily").behaviour.canned = [json_reply({"results": pages})] * _SEARCHES
        server = install.serve()
        with watch_memory(server.process.pid) as memory:
            answers = ask_all(target_of(server, servers.TOKEN), fresh(_SEARCHES, max_results=10), 8)
            time.sleep(1.5)  # for the gauge
        gauge = metric(server, "bowen_cache_bytes") / 2**20
        with redis.Redis.from_url(shared.url) as client:
            in_redis = client.info("memory")["used_memory"] / 2**20  # type: ignore[index,unused-ignore]
    result = f"the gauge read {gauge:.0f} MB, the node took {memory.growth:.0f} MB more, and Redis {in_redis:.0f} MB"
    filled = all(each.status == 200 for each in answers) and min(gauge, in_redis) > _LIMIT_MB / 4
    return result, filled and max(gauge, in_redis, memory.growth) < _LIMIT_MB

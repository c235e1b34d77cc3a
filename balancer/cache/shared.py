"""The second level of the cache, in Redis. It keeps to a limit in bytes by deleting its oldest entries."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import orjson
from django.core.cache import caches
from django_redis.serializers.base import BaseSerializer

from balancer.models import Revision
from balancer.storage.redis import SharedRedis

T = TypeVar("T")

ALIAS = "searches"  # in settings.CACHES

# KEYS: the entries by age, their sizes, and the new entry. ARGV: the time, the limit, and the index's lifetime.
# The 300 bytes estimate Redis's own overhead for an entry and its two index records.
_ACCOUNT = """
local size = redis.call('STRLEN', KEYS[3]) + 300
local total = redis.call('HINCRBY', KEYS[2], 'total', size - (redis.call('HGET', KEYS[2], KEYS[3]) or 0))
redis.call('HSET', KEYS[2], KEYS[3], size)
redis.call('ZADD', KEYS[1], ARGV[1], KEYS[3])
while total > tonumber(ARGV[2]) do
  local oldest = redis.call('ZPOPMIN', KEYS[1])[1]
  if not oldest then redis.call('DEL', KEYS[2]) break end
  total = redis.call('HINCRBY', KEYS[2], 'total', 0 - (redis.call('HGET', KEYS[2], oldest) or 0))
  redis.call('HDEL', KEYS[2], oldest)
  redis.call('UNLINK', oldest)
end
redis.call('EXPIRE', KEYS[1], ARGV[3])
redis.call('EXPIRE', KEYS[2], ARGV[3])"""


class JsonSerializer(BaseSerializer):  # type: ignore[misc]
    """Stores JSON and not pickle, so that whoever can write to Redis cannot run code here."""

    def dumps(self, value: Any) -> bytes:
        return orjson.dumps(value)

    def loads(self, value: bytes) -> Any:
        try:
            return orjson.loads(value)
        except ValueError:
            return None


class SharedCache:
    """The Redis cache that all processes share. It does nothing while Redis is not configured or is unavailable."""

    def __init__(self, redis: SharedRedis) -> None:
        self._redis = redis
        self._threads = ThreadPoolExecutor(4, "bowen-cache")  # django-redis blocks

    @property
    def up(self) -> bool:
        return self._redis.up

    async def get(self, key: str) -> Any:
        return await self._call(lambda: caches[ALIAS].get(key))

    async def put(self, section: str, key: str, value: Any, seconds: float, max_bytes: int) -> None:
        """Stores the value, and deletes the section's oldest entries until it is within `max_bytes`."""

        def store() -> None:
            cache: Any = caches[ALIAS]
            cache.set(key, value, seconds)
            names = [cache.make_key(name) for name in (f"{section}:ages", f"{section}:sizes", key)]
            cache.client.get_client().eval(_ACCOUNT, len(names), *names, time.time(), max_bytes, math.ceil(seconds))

        await self._call(store)

    async def delete(self, key: str) -> None:
        await self._call(lambda: caches[ALIAS].delete(key))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _call(self, work: Callable[[], T]) -> T | None:
        return await self._redis.call(lambda: asyncio.get_running_loop().run_in_executor(self._threads, work))


def clear_cache() -> None:
    """Empties the cache of every process. It blocks, and is for views and commands."""
    Revision.bump(Revision.Topic.CACHE)
    if ALIAS in caches:
        with suppress(Exception):  # if Redis is down, its old entries expire unread, since the cache keys have changed
            caches[ALIAS].delete_pattern("*", itersize=1000)  # type: ignore[attr-defined]

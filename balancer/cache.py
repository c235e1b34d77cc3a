"""Replies kept for reuse: an LRU in this process, and Redis behind it when there is one."""

import asyncio
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import orjson
from cachetools import LRUCache
from django.core.cache import caches
from django_redis.serializers.base import BaseSerializer
from prometheus_client import Counter

from balancer.core import metrics
from balancer.core.config import Caching
from balancer.core.reply import Result, SearchResults
from balancer.models import Revision
from balancer.storage.redis import SharedRedis

T = TypeVar("T")

STALE_SECONDS = 86400
SHARED = "searches"  # the alias in settings.CACHES


class Entry(NamedTuple):
    found: SearchResults
    stored_at: float


class JsonSerializer(BaseSerializer):  # type: ignore[misc]
    """Not pickle: whoever can write to Redis must not be able to run code here."""

    def dumps(self, value: Any) -> bytes:
        return orjson.dumps(value)

    def loads(self, value: bytes) -> Any:
        try:
            return orjson.loads(value)
        except ValueError:
            return None


class SearchCache:
    def __init__(self, redis: SharedRedis, clock: Callable[[], float]) -> None:
        self._redis, self._clock = redis, clock
        self._threads = ThreadPoolExecutor(4, "bowen-cache")
        self._entries: LRUCache[str, Entry] = LRUCache(1)
        self._settings = Caching(enabled=False, ttl=0, max_items=1)
        self._generation = 0

    def __len__(self) -> int:
        return len(self._entries)

    def configure(self, settings: Caching) -> None:
        if not settings.enabled or settings.max_items != self._entries.maxsize:
            kept = self._entries.items() if settings.enabled else ()
            self._entries = LRUCache(settings.max_items)
            self._entries.update(kept)
        self._settings = settings

    def begin_generation(self, generation: int) -> None:
        """Clearing moves every process to new keys, so it holds even if Redis was unavailable at the time."""
        self._generation = generation
        self._entries.clear()

    def key(self, *parts: Any) -> str:
        return f"{self._generation}:{hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()}"

    async def get(
        self, key: str, usable: Callable[[SearchResults], bool], *, counted: bool = True
    ) -> tuple[Entry | None, bool]:
        """The entry, if there is one no more than a day old, and whether it is still fresh."""
        if not self._settings.enabled:
            return None, False
        entry, counter = await self._look_up(key, usable)
        if counted:
            counter.inc()
        return entry, counter is not metrics.CACHE_MISSES

    async def _look_up(self, key: str, usable: Callable[[SearchResults], bool]) -> tuple[Entry | None, Counter]:
        entry = self._entries.get(key)
        if entry and self._fresh(entry) and usable(entry.found):
            return entry, metrics.CACHE_HITS
        shared = self._redis.up and _entry(await self._in_redis(lambda: caches[SHARED].get(key)))
        if shared and (not entry or shared.stored_at > entry.stored_at):
            entry = self._entries[key] = shared
            if self._fresh(entry) and usable(entry.found):
                return entry, metrics.CACHE_HITS_L2
        young = entry and self._clock() - entry.stored_at <= STALE_SECONDS and usable(entry.found)
        return (entry if young else None), metrics.CACHE_MISSES

    async def put(self, key: str, found: SearchResults) -> None:
        if self._settings.enabled and key.startswith(f"{self._generation}:"):
            entry = self._entries[key] = Entry(found, self._clock())
            seconds = max(STALE_SECONDS, self._settings.ttl)
            await self._in_redis(lambda: caches[SHARED].set(key, tuple(entry), seconds))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _fresh(self, entry: Entry) -> bool:
        return self._clock() - entry.stored_at < self._settings.ttl

    async def _in_redis(self, work: Callable[[], T]) -> T | None:
        return await self._redis.call(lambda: asyncio.get_running_loop().run_in_executor(self._threads, work))


def _entry(stored: Any) -> Entry | None:
    try:
        fields, stored_at = stored
        return Entry(
            SearchResults(**fields | {"results": [Result(**each) for each in fields["results"]]}), float(stored_at)
        )
    except (TypeError, ValueError, KeyError):  # absent, or written by a release with other fields
        return None


def clear_cache() -> None:
    """Empty the cache of every process. Blocking: for views and commands."""
    Revision.bump(Revision.Topic.CACHE)
    if SHARED in caches:
        with suppress(Exception):  # if Redis is unavailable, what is left there is unreachable, and expires
            caches[SHARED].delete_pattern("*", itersize=1000)  # type: ignore[attr-defined]

"""The cache of one kind of value: an LRU in this process, and Redis behind it when there is one."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from cachetools import TLRUCache

from balancer.cache.shared import SharedCache

T = TypeVar("T")

LARGE_ENTRY_BYTES = 2 * 1024 * 1024

_MAX_SHARE_OF_LARGE_ENTRIES = 1 / 4  # of all of them together, and of any one entry
_CLOCK_SKEW = 30  # seconds between two nodes


class CacheEntry(NamedTuple, Generic[T]):
    value: T
    stored_at: float
    size: int  # bytes of memory


class Lookup(NamedTuple, Generic[T]):
    value: T
    age: float
    fresh: bool
    from_redis: bool


class CachePartition(Generic[T]):
    def __init__(
        self,
        name: str,
        shared: SharedCache,
        clock: Callable[[], float],
        size_of: Callable[[T], int],
        from_json: Callable[[Any], T],
    ) -> None:
        self._name, self._shared, self._clock = name, shared, clock
        self._size_of, self._from_json = size_of, from_json
        self._ttl, self._lifetime, self._max_items = 0.0, 0.0, 0
        self._entries = self._new_entries(0)
        self._large: dict[str, int] = {}  # the sizes of large entries, the least recently used first

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def bytes(self) -> int:
        return int(self._entries.currsize)

    def configure(self, ttl: float, lifetime: float, max_items: int, max_bytes: int) -> None:
        """Sets the limits, and keeps what still fits. A `max_bytes` of 0 switches the section off.

        An entry is fresh for `ttl` seconds, and is deleted after `lifetime`.
        """
        self._ttl = ttl
        if (lifetime, max_items, max_bytes) != (self._lifetime, self._max_items, self._entries.maxsize):
            before = [(key, entry) for key in self._entries if (entry := self._entries.get(key))]
            self._lifetime, self._max_items = lifetime, max_items
            self._entries = self._new_entries(max_bytes)
            for key, entry in before:
                self._keep(key, entry)

    def _new_entries(self, max_bytes: int) -> TLRUCache[str, CacheEntry[T]]:
        def ends_at(_key: str, entry: CacheEntry[T], _now: float) -> float:
            return entry.stored_at + self._lifetime

        return TLRUCache(max_bytes, ends_at, self._clock, attrgetter("size"))

    def expire(self) -> None:
        self._entries.expire()

    def clear(self) -> None:
        self._entries.clear()

    async def get(self, key: str, usable: Callable[[T], bool]) -> Lookup[T] | None:
        """The newest usable value under this key, fresh or not."""
        if not self._entries.maxsize:
            return None
        entry, from_redis = self._entries.get(key), False
        if entry and self._is_from_the_future(entry):
            entry = None
        if self._shared.up and not (entry and self._clock() - entry.stored_at < self._ttl and usable(entry.value)):
            shared = self._parsed(await self._shared.get(key))
            if shared and not self._is_from_the_future(shared) and (not entry or shared.stored_at > entry.stored_at):
                entry, from_redis = shared, True
                self._keep(key, entry)
        if not entry or not usable(entry.value):
            return None
        if key in self._large:
            self._large[key] = self._large.pop(key)
        age = self._clock() - entry.stored_at
        return Lookup(entry.value, age, age < self._ttl, from_redis) if age < self._lifetime else None

    async def put(self, key: str, value: T, *, private: bool) -> None:
        """Stores the value. A private one stays in this process, since Redis holds its text unencrypted."""
        entry = CacheEntry(value, self._clock(), self._size_of(value))
        if self._keep(key, entry) and self._shared.up and self._lifetime and not private:
            stored = (value, entry.stored_at)
            await self._shared.put(self._name, key, stored, self._lifetime, int(self._entries.maxsize))

    async def forget(self, key: str) -> None:
        if self._entries.pop(key, None) and self._shared.up:
            await self._shared.delete(key)

    def _is_from_the_future(self, entry: CacheEntry[T]) -> bool:
        """Whether the clock was set back since the entry was stored, so that its age is unknown."""
        return entry.stored_at > self._clock() + _CLOCK_SKEW

    def _keep(self, key: str, entry: CacheEntry[T]) -> bool:
        """Adds the entry to the LRU. Large entries push out each other, so that a few cannot empty the cache."""
        share = self._entries.maxsize * _MAX_SHARE_OF_LARGE_ENTRIES
        self._large.pop(key, None)
        if entry.size > share:
            self._entries.pop(key, None)
            return False
        if entry.size > LARGE_ENTRY_BYTES:
            self._large = {each: size for each, size in self._large.items() if each in self._entries}
            while sum(self._large.values()) + entry.size > share:
                del self._large[oldest := next(iter(self._large))]
                self._entries.pop(oldest, None)
            self._large[key] = entry.size
        self._entries[key] = entry
        while len(self._entries) > self._max_items:
            self._entries.popitem()
        return True

    def _parsed(self, stored: Any) -> CacheEntry[T] | None:
        try:
            fields, stored_at = stored
            value = self._from_json(fields)
            return CacheEntry(value, float(stored_at), self._size_of(value))
        except (TypeError, ValueError, KeyError):  # absent, or written by a release with other fields
            return None

"""Limits on the pages and memory that one process uses to read pages, each shared fairly between clients."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from fairshare.semaphore import FairSemaphore
from fairshare.shares import Shares, current_client

_MIB = 1024 * 1024
MAX_PAGES_ADMITTED = 1000
MAX_PAGES_OPEN = 200
SMALL_BODY_BYTES = _MIB // 4  # the body size that an open page may reach without reserving more
MEDIUM_BODY_BYTES = _MIB
MAX_MEDIUM_BYTES = 32 * _MIB
LARGE_BODY_BYTES = 5 * _MIB
MAX_LARGE_BYTES = 32 * _MIB
MAX_HUGE_BYTES = 40 * _MIB
MAX_TEXT_BYTES = 64 * _MIB
MAX_PAGES_STALLED = 21  # of one client, waiting for memory for their bodies

_PAGES_WITHOUT_TURNS = 20


class _Capacity:
    def __init__(self) -> None:
        self.admitted = Shares(MAX_PAGES_ADMITTED, "pages in the reading queue", retry_after=5)
        self.text = Shares(MAX_TEXT_BYTES, "bytes of text from crawls", retry_after=5)
        # A growing body acquires these in order (open, medium, large, huge), so half-read bodies cannot deadlock.
        # Newest first: in a long queue the oldest page is about to time out, so fetching it would be wasted.
        self.open = FairSemaphore(MAX_PAGES_OPEN, newest_first=True)
        self.medium = FairSemaphore(MAX_MEDIUM_BYTES, newest_first=True)
        self.large = FairSemaphore(MAX_LARGE_BYTES, newest_first=True)
        self.huge = FairSemaphore(MAX_HUGE_BYTES, newest_first=True)
        self.steps = FairSemaphore(2)  # admits one holder at a time, since `Shares` never gives out the last unit
        self._gates: WeakValueDictionary[str, FairSemaphore] = WeakValueDictionary()

    def gate(self, client: str) -> FairSemaphore:
        """What the client's pages pass before they connect. Each of its stalled pages holds a unit.

        One more connection would only stall too, and cost CPU and buffers until it timed out.
        """
        units = MAX_PAGES_STALLED * 8 // 7  # `Shares` gives one client seven eighths
        return self._gates.setdefault(client, FairSemaphore(units, newest_first=True))


_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, _Capacity] = WeakKeyDictionary()


def _capacity() -> _Capacity:
    if (loop := asyncio.get_running_loop()) not in _by_loop:
        _by_loop[loop] = _Capacity()
    return _by_loop[loop]


class ReadingStats(NamedTuple):
    pages_admitted: int
    pages_open: int
    body_bytes: int  # reserved for the bodies being fetched or parsed


def reading_stats() -> ReadingStats:
    """Numbers for gauges, over the whole process."""
    every = list(_by_loop.values())
    pages_open = sum(each.open.shares.used for each in every)
    larger = sum(pool.shares.used for each in every for pool in (each.medium, each.large, each.huge))
    return ReadingStats(sum(each.admitted.used for each in every), pages_open, pages_open * SMALL_BODY_BYTES + larger)


class Admission:
    """Counts one call's pages, and the text that it has gathered so far, toward the process's limits."""

    def __init__(self) -> None:
        self._capacity, self._client = _capacity(), current_client.get()
        self._text_bytes = 0

    def keep(self, text: str) -> bool:
        """Reserves memory for the text until the call ends. Returns False if that would exceed the limit."""
        if fits := self._capacity.text.fits(self._client, size := sys.getsizeof(text)):
            self._capacity.text.take(self._client, size)
            self._text_bytes += size
        return fits

    def require(self, text: str) -> None:
        """Like `keep`, but raises Overloaded if the text would exceed the limit."""
        if not self.keep(text):
            raise self._capacity.text.refusal(self._client)

    @contextmanager
    def of(self, pages: int) -> Iterator["Admission"]:
        """Reserves queue places for the pages during the `with` block. Raises Overloaded unless they all fit."""
        try:
            with self._capacity.admitted.held(self._client, pages):
                yield self
        finally:
            self._capacity.text.release(self._client, self._text_bytes)


class MemoryReservation:
    """The memory reserved for one page's body, from its request until it is parsed."""

    def __init__(self) -> None:
        self._capacity, self._client = _capacity(), current_client.get()
        self._gate = self._capacity.gate(self._client)
        self._held: dict[FairSemaphore, int] = {}
        self.bytes = 0
        self.waited = 0.0  # seconds

    async def open(self) -> None:
        await self._acquire(self._capacity.open, 1)
        self.bytes = SMALL_BODY_BYTES
        await self._acquire(self._gate, 1)
        await self.take_turn()
        self._shrink(self._gate, 0)

    async def take_turn(self) -> None:
        """With many pages open, lets only one advance in each pass of the event loop, so they cannot stall a search."""
        if self._capacity.open.shares.used <= _PAGES_WITHOUT_TURNS:
            return
        await self._acquire(self._capacity.steps, 1)
        try:
            await asyncio.sleep(0)
        finally:
            self._shrink(self._capacity.steps, 0)

    async def grow(self, at_least: int, at_most: int) -> None:
        """Waits until memory is reserved for a body of between `at_least` and `at_most` bytes."""
        if at_least <= self.bytes:
            return
        if at_least <= MEDIUM_BODY_BYTES:
            await self._reserve(self._capacity.medium, size := min(at_most, MEDIUM_BODY_BYTES))
        elif at_least <= LARGE_BODY_BYTES:
            await self._reserve(self._capacity.large, size := min(at_most, LARGE_BODY_BYTES))
            self._shrink(self._capacity.medium, 0)
        else:
            await self._reserve(self._capacity.huge, size := at_most)
            self._shrink(self._capacity.medium, 0)
            self._shrink(self._capacity.large, 0)
        self.bytes = size

    def settle(self, size: int) -> None:
        """Releases the reserved memory that the finished body does not need."""
        for pool in (self._capacity.medium, self._capacity.large, self._capacity.huge):
            self._shrink(pool, size)

    def release(self) -> None:
        for semaphore in self._held:
            self._shrink(semaphore, 0)
        self.bytes = 0

    async def _reserve(self, pool: FairSemaphore, size: int) -> None:
        self._gate.shares.take(self._client, 1)  # without waiting, since this page may hold what the others wait for
        try:
            await self._acquire(pool, size)
        finally:
            self._gate.release(self._client, 1)

    async def _acquire(self, semaphore: FairSemaphore, amount: int) -> None:
        loop = asyncio.get_running_loop()
        start = loop.time()
        try:
            await semaphore.acquire(self._client, amount)
        finally:
            self.waited += loop.time() - start
        self._held[semaphore] = self._held.get(semaphore, 0) + amount

    def _shrink(self, semaphore: FairSemaphore, to: int) -> None:
        if (spare := self._held.get(semaphore, 0) - to) > 0:
            self._held[semaphore] = to
            semaphore.release(self._client, spare)

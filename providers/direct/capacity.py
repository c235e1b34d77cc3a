"""Bounds on what one process holds for the pages that it is reading, each shared fairly between clients."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

from providers.workers import Overloaded, current_client
from providers.workers.shares import Shares

_MIB = 1024 * 1024
MAX_PAGES_ADMITTED = 1000
MAX_PAGES_OPEN = 200
SMALL_BODY_BYTES = _MIB // 4  # what any open page may hold
MEDIUM_BODY_BYTES = _MIB
MAX_MEDIUM_BYTES = 32 * _MIB
MAX_LARGE_BYTES = 64 * _MIB
MAX_TEXT_BYTES = 64 * _MIB


class _Waiter(NamedTuple):
    client: str
    amount: int
    granted: asyncio.Future[None]


class FairSemaphore:
    """A weighted semaphore that serves first the client that holds least."""

    def __init__(self, capacity: int) -> None:
        self.shares = Shares(capacity)
        self._waiters: list[_Waiter] = []

    async def acquire(self, client: str, amount: int) -> None:
        waiter = _Waiter(client, amount, asyncio.get_running_loop().create_future())
        self._waiters.append(waiter)
        self._grant()
        try:
            await asyncio.shield(waiter.granted)
        except asyncio.CancelledError:
            if not waiter.granted.done():
                self._waiters.remove(waiter)
            self.release(client, amount if waiter.granted.done() else 0)
            raise

    def release(self, client: str, amount: int) -> None:
        self.shares.release(client, amount)
        self._grant()

    def _grant(self) -> None:
        while self._waiters:
            waiter = min(self._waiters, key=lambda each: (self.shares.held_by(each.client), each.amount))
            if not self.shares.fits(waiter.client, waiter.amount):
                return
            self._waiters.remove(waiter)
            self.shares.take(waiter.client, waiter.amount)
            waiter.granted.set_result(None)


class _Capacity:
    def __init__(self) -> None:
        self.admitted, self.text = Shares(MAX_PAGES_ADMITTED), Shares(MAX_TEXT_BYTES)
        # A body that grows waits for these in order, so bodies that are half read cannot block each other for ever.
        self.open = FairSemaphore(MAX_PAGES_OPEN)
        self.medium = FairSemaphore(MAX_MEDIUM_BYTES)
        self.large = FairSemaphore(MAX_LARGE_BYTES)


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
    larger = sum(each.medium.shares.used + each.large.shares.used for each in every)
    return ReadingStats(sum(each.admitted.used for each in every), pages_open, pages_open * SMALL_BODY_BYTES + larger)


class Admission:
    """One call's place among the pages being read, and the text that it has gathered so far."""

    def __init__(self) -> None:
        self._capacity, self._client = _capacity(), current_client.get()
        self._text_bytes = 0

    def keep(self, text: str) -> bool:
        """Counts the text until the call ends, unless there is no room for it."""
        if fits := self._capacity.text.fits(self._client, size := sys.getsizeof(text)):
            self._capacity.text.take(self._client, size)
            self._text_bytes += size
        return fits

    @contextmanager
    def of(self, pages: int) -> Iterator["Admission"]:
        """Raises Overloaded unless all the pages can be queued."""
        admitted = self._capacity.admitted
        if not admitted.fits(self._client, pages):
            own_share = admitted.held_by(self._client) > 0
            whose = "this client's share of the reading queue" if own_share else "the reading queue"
            raise Overloaded(f"{whose} is full", own_share=own_share, retry_after=5)
        admitted.take(self._client, pages)
        try:
            yield self
        finally:
            admitted.release(self._client, pages)
            self._capacity.text.release(self._client, self._text_bytes)


class Reservation:
    """Room for one body, from its request until it is parsed."""

    def __init__(self) -> None:
        self._capacity, self._client = _capacity(), current_client.get()
        self._held: dict[FairSemaphore, int] = {}
        self.bytes = 0
        self.waited = 0.0  # seconds

    async def open(self) -> None:
        await self._acquire(self._capacity.open, 1)
        self.bytes = SMALL_BODY_BYTES

    async def grow(self, at_least: int, at_most: int) -> None:
        """Waits for room for a body whose size is known to lie between the two."""
        if at_least <= self.bytes:
            return
        if at_least <= MEDIUM_BODY_BYTES:
            await self._acquire(self._capacity.medium, size := min(at_most, MEDIUM_BODY_BYTES))
        else:
            await self._acquire(self._capacity.large, size := at_most)
            self._shrink(self._capacity.medium, 0)
        self.bytes = size

    def settle(self, size: int) -> None:
        """Gives back what the finished body does not need."""
        self._shrink(self._capacity.medium, size)
        self._shrink(self._capacity.large, size)

    def release(self) -> None:
        for semaphore in self._held:
            self._shrink(semaphore, 0)
        self.bytes = 0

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

"""A weighted semaphore that is shared fairly between clients."""

import asyncio
import heapq
import itertools
from typing import NamedTuple

from fairshare.shares import Shares


class _Waiter(NamedTuple):
    amount: int
    arrival: int
    granted: asyncio.Future[None]


class FairSemaphore:
    """Serves first the client that holds least, and each client's smallest request first."""

    def __init__(self, capacity: int, *, newest_first: bool = False) -> None:
        self.shares = Shares(capacity)
        self._waiting: dict[str, list[_Waiter]] = {}  # a heap for each client
        self._arrivals = itertools.count(step=-1 if newest_first else 1)

    async def acquire(self, client: str, amount: int) -> None:
        waiter = _Waiter(amount, next(self._arrivals), asyncio.get_running_loop().create_future())
        heapq.heappush(self._waiting.setdefault(client, []), waiter)
        self._grant()
        try:
            await waiter.granted
        except asyncio.CancelledError:
            if waiter.granted.cancelled():
                self._discard(client, waiter)
                self._grant()
            else:
                self.release(client, amount)
            raise

    def release(self, client: str, amount: int) -> None:
        self.shares.release(client, amount)
        self._grant()

    def _grant(self) -> None:
        while self._waiting:
            client = min(self._waiting, key=lambda each: (self.shares.held_by(each), self._waiting[each][0].amount))
            waiter = self._waiting[client][0]
            if not waiter.granted.cancelled():
                if not self.shares.fits(client, waiter.amount):
                    return
                self.shares.take(client, waiter.amount)
                waiter.granted.set_result(None)
            heapq.heappop(heap := self._waiting.pop(client))
            if heap:
                self._waiting[client] = heap  # reinserted last, so clients that hold the same amount take turns

    def _discard(self, client: str, waiter: _Waiter) -> None:
        if waiter in (heap := self._waiting.get(client, [])):
            heap.remove(waiter)
            heapq.heapify(heap)
            if not heap:
                del self._waiting[client]

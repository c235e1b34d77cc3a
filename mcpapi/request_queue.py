"""Shares the event loop's time between callers.

The loop runs everything that is ready before it looks for more. If a thousand requests of one client start together,
each pass takes seconds, and another client's search, which needs some twenty passes, crawls. So each caller starts
only a few requests in a pass, and its others wait here. The loop never idles while any wait, so no capacity is lost.
"""

import asyncio
from collections import Counter, deque

from balancer.limits.concurrency import FairLimit

MAX_WAITING = 5000

_STARTS_A_PASS = 2


class RequestQueue:
    def __init__(self) -> None:
        self._limit = FairLimit(MAX_WAITING, "requests waiting to start")
        self._started: Counter[str] = Counter()  # in this pass
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    async def await_turn(self, sender: str) -> None:
        """Raises SearchError if the sender has too many requests waiting."""
        loop = asyncio.get_running_loop()
        if not self._started:
            loop.call_soon(self._next_pass)
        if self._started[sender] < _STARTS_A_PASS:
            self._started[sender] += 1
            return
        with self._limit.held(sender):
            self._waiting.setdefault(sender, deque()).append(turn := loop.create_future())
            await turn

    def _next_pass(self) -> None:
        self._started.clear()
        for sender, turns in list(self._waiting.items()):
            while turns and self._started[sender] < _STARTS_A_PASS:
                self._started[sender] += 1
                if not (turn := turns.popleft()).cancelled():
                    turn.set_result(None)
            if not turns:
                del self._waiting[sender]
        if self._started:
            asyncio.get_running_loop().call_soon(self._next_pass)

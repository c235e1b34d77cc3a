"""Shares the event loop's time between callers.

The loop runs everything that is ready before it looks for more. If a thousand requests of one client start together,
each pass takes seconds, and another client's search, which needs some twenty passes, crawls. So each caller starts
only a few requests in a pass, and the rest wait here. The loop never idles while a request is waiting.
"""

import asyncio
import math
from collections import deque

from fairshare.shares import Shares

MAX_WAITING = 5000

# Requests that each caller may start in a pass. Short passes cost more CPU for each search, so they are kept for
# when there is another caller to gain from them.
_STARTS_ALONE = 32.0
_STARTS_BESIDE_OTHERS = 1.0
_ALONE_AFTER = 2.0  # seconds with requests from one caller only


class RequestQueue:
    def __init__(self) -> None:
        self._limit = Shares(MAX_WAITING, "requests waiting to start")
        self._started: dict[str, float] = {}  # recent starts by sender; each pass subtracts `_starts`
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}
        self._starts = _STARTS_ALONE
        self._last_sender, self._sender_changed_at = "", -math.inf

    async def await_turn(self, sender: str) -> None:
        """Waits until the sender may start a request. Raises Overloaded if it has too many requests waiting."""
        loop = asyncio.get_running_loop()
        if sender != self._last_sender:
            self._last_sender, self._sender_changed_at = sender, loop.time()
        if not self._started:
            loop.call_soon(self._next_pass)
        if sender in self._waiting or not self._try_to_start(sender):
            with self._limit.held(sender):
                self._waiting.setdefault(sender, deque()).append(turn := loop.create_future())
                await turn

    def waiting(self, sender: str) -> int:
        return self._limit.held_by(sender)

    def _try_to_start(self, sender: str) -> bool:
        started = self._started.get(sender, 0)
        if may := started < self._starts:
            self._started[sender] = started + 1
        return may

    def _next_pass(self) -> None:
        loop = asyncio.get_running_loop()
        alone = len(self._waiting) <= 1 and loop.time() - self._sender_changed_at > _ALONE_AFTER
        self._starts = _STARTS_ALONE if alone else _STARTS_BESIDE_OTHERS
        self._started = {name: count - self._starts for name, count in self._started.items() if count > self._starts}
        for sender, turns in list(self._waiting.items()):
            while turns and self._try_to_start(sender):
                if not (turn := turns.popleft()).cancelled():
                    turn.set_result(None)
            if not turns:
                del self._waiting[sender]
        if self._started:
            loop.call_soon(self._next_pass)

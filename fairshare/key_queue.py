"""The calls that wait for one key's rate limit. Clients take turns, and each client's own calls go in order."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

# A turn is one call's time slot. Network jitter can bunch evenly spaced calls, so turns are planned 10% further apart
# than the limit requires. After a call that was sent late, the next still keeps a 5% margin.
_PLANNED_MARGIN = 1.1
_SENT_MARGIN = 1.05
_RESERVE_AHEAD = 0.1  # seconds of turns taken from Redis at once; more would keep other processes' clients waiting
_TIMER_ERROR = 0.0005

# Reserves time on the key across processes. Takes the seconds to reserve and the longest acceptable wait, and returns
# the seconds until the reserved time begins, or None without Redis. Nothing is reserved if the wait is too long.
Reserve = Callable[[float, float], Awaitable[float | None]]


@dataclass(eq=False, slots=True)
class Turn:
    """One call's place in the queue."""

    queue: "KeyQueue"
    client: str
    granted: "asyncio.Future[bool]" = field(default_factory=asyncio.Future)
    latest: float = math.inf  # the event loop's time after which the call stops waiting for this key
    is_open: bool = True  # it still counts toward the waits of later calls

    async def wait(self, timeout: float) -> bool:
        """Waits until the call may be sent. False if other clients or processes push that past `timeout` seconds."""
        return await self.queue.await_turn(self, timeout)

    def give_up(self) -> None:
        self.queue.remove(self)


class KeyQueue:
    def __init__(self, reserve: Reserve) -> None:
        self._reserve = reserve
        self._loop = asyncio.get_running_loop()
        self._spacing = 0.0
        self._next_at = self._sent_at = -math.inf
        self._booked: Counter[str] = Counter()  # open turns by client, including those not yet in `_ready`
        self._ready: dict[str, deque[Turn]] = {}  # by client, in the order in which the clients will be served
        self._granting: asyncio.Task[None] | None = None

    def wait(self, client: str) -> float:
        """Seconds until a new call of this client would have its turn, as far as this process knows."""
        own = self._booked[client]
        ahead = sum(min(count, own + 1) for count in self._booked.values())
        return max(0.0, self._next_at - self._loop.time()) + ahead * self._spacing * _PLANNED_MARGIN

    def book(self, client: str, spacing: float) -> Turn:
        """Reserves a place in the queue at once, so that the next search's wait estimate includes it."""
        self._spacing = spacing
        self._booked[client] += 1
        return Turn(self, client)

    async def await_turn(self, turn: Turn, timeout: float) -> bool:
        turn.latest = self._loop.time() + timeout
        self._ready.setdefault(turn.client, deque()).append(turn)
        self._granting = self._granting or asyncio.create_task(self._grant_turns())
        try:
            if granted := await turn.granted:
                self._sent_at = self._loop.time()
            return granted
        finally:
            self.remove(turn)

    def remove(self, turn: Turn) -> None:
        """Takes the turn out of the queue, if it is still there, so that the calls behind it move up."""
        if not turn.is_open:
            return
        turn.is_open = False
        self._booked[turn.client] -= 1
        if not self._booked[turn.client]:
            del self._booked[turn.client]
        if turn in (turns := self._ready.get(turn.client, deque())):
            turns.remove(turn)
            if not turns:
                del self._ready[turn.client]

    def close(self) -> None:
        if self._granting:
            self._granting.cancel()

    async def _grant_turns(self) -> None:
        try:
            while self._ready:
                interval = self._spacing * _PLANNED_MARGIN
                for _ in range(await self._plan(interval)):
                    await self._sleep_until_due()
                    if not self._grant_next():
                        break
                    self._next_at += interval
        finally:
            self._granting = None

    async def _plan(self, interval: float) -> int:
        """Schedules the next turns and rejects the calls that cannot wait that long. Returns the number scheduled."""
        waiting = [turn for turns in self._ready.values() for turn in turns]
        count = max(1, min(len(waiting), int(_RESERVE_AHEAD / interval)))
        longest = max(0.0, max(turn.latest for turn in waiting) - self._loop.time())
        shared_wait = await self._reserve(count * interval, longest)
        now = self._loop.time()
        self._next_at = max(now, self._next_at) if shared_wait is None else now + shared_wait
        reserved = shared_wait is None or shared_wait <= longest
        for turn in waiting:
            if not reserved or self._next_at > max(now, turn.latest) + _TIMER_ERROR:
                self._end(turn, granted=False)
        return count if reserved else 0

    async def _sleep_until_due(self) -> None:
        while True:  # recheck, since `_sent_at` is updated when the previous call is actually sent
            wait = max(self._next_at, self._sent_at + self._spacing * _SENT_MARGIN) - self._loop.time()
            if wait <= _TIMER_ERROR:
                return
            await asyncio.sleep(wait)

    def _grant_next(self) -> bool:
        """Lets the first client's oldest call go, and moves that client to the back. False if nobody waits."""
        if not self._ready:
            return False
        client = next(iter(self._ready))
        turns = self._ready[client] = self._ready.pop(client)
        self._sent_at = self._loop.time()
        self._end(turns[0], granted=True)
        return True

    def _end(self, turn: Turn, *, granted: bool) -> None:
        self.remove(turn)
        if not turn.granted.done():
            turn.granted.set_result(granted)

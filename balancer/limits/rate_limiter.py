"""Rates of keys and clients: counted in Redis when it is there, and always in this process too."""

import asyncio
import heapq
import math
import secrets
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

from balancer.storage.redis import SharedRedis
from providers.units import Rate

# Calls leave evenly spaced and arrive less so. Turns are booked a tenth apart from the limit, and a call
# that this process sent late pushes the next one back so that half of that margin is left.
_BOOKED_MARGIN = 1.1
_SENT_MARGIN = 1.05

_NOW = "local t = redis.call('TIME') local now = t[1] * 1000 + t[2] / 1000 "
_BOOK = f"""{_NOW}
local wait = math.max(0, tonumber(redis.call('GET', KEYS[1]) or 0) - now)
if wait <= tonumber(ARGV[2]) then
  redis.call('SET', KEYS[1], string.format('%.3f', now + wait + ARGV[1]), 'PX', math.ceil(wait + ARGV[1]) + 1)
end
return math.ceil(wait)"""
_ADMIT = f"""{_NOW}
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, string.format('%.3f', now - ARGV[2]))
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then
  return math.max(1, math.ceil(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] + ARGV[2] - now))
end
redis.call('ZADD', KEYS[1], string.format('%.3f', now), ARGV[3])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 0"""


@dataclass(order=True, slots=True)
class Turn:
    at: float  # in the event loop's time
    scope: str
    spacing: float
    shared: bool = False  # Redis has granted it


class RateLimiter:
    def __init__(self, redis: SharedRedis) -> None:
        self._redis = redis
        self._free_at: dict[str, float] = {}
        self._given_up: dict[str, list[Turn]] = {}
        self._sent_at: dict[str, float] = {}
        self._admitted: defaultdict[str, deque[float]] = defaultdict(deque)

    def wait(self, scope: str) -> float:
        """Seconds until the next free turn, as far as this process knows."""
        now, given_up = asyncio.get_running_loop().time(), self._given_up.get(scope)
        while given_up and given_up[0].at < now:
            heapq.heappop(given_up)
        return max(0.0, (given_up[0].at if given_up else self._free_at.get(scope, now)) - now)

    def book(self, scope: str, spacing: float) -> Turn:
        """Take the next turn here and now, so that the very next search sees it taken."""
        at = self.wait(scope) + asyncio.get_running_loop().time()
        if given_up := self._given_up.get(scope):
            return heapq.heappop(given_up)
        self._free_at[scope] = at + spacing * _BOOKED_MARGIN
        return Turn(at, scope, spacing)

    def give_up(self, turn: Turn) -> None:
        """Or the key would stand idle through the turns of callers who have left."""
        heapq.heappush(self._given_up.setdefault(turn.scope, []), turn)

    async def await_turn(self, turn: Turn, timeout: float) -> bool:
        """Wait for a booked turn. False if other nodes have pushed it more than `timeout` seconds off."""
        loop, scope, spacing = asyncio.get_running_loop(), turn.scope, turn.spacing
        booked, timeout_ms = spacing * _BOOKED_MARGIN, math.ceil(timeout * 1000)
        if not turn.shared and (wait := await self._script(_BOOK, scope, booked * 1000, timeout_ms)) is not None:
            turn.shared = round(wait * 1000) <= timeout_ms
            self._free_at[scope] = loop.time() + wait + (booked if turn.shared else 0)
            turn.at = loop.time() + wait if turn.shared else -math.inf
            if not turn.shared:
                return False
        wait = max(turn.at - loop.time(), self._gap(scope, spacing, loop.time()))
        while wait > 0.0005:
            await asyncio.sleep(wait)
            wait = self._gap(scope, spacing, loop.time())
        self._sent_at[scope] = loop.time()
        return True

    async def admit(self, scope: str, rate: Rate) -> float:
        """Count one call in a sliding window and give 0, or give the seconds until there is room."""
        calls = max(1, math.floor(rate.calls))
        window = rate.seconds * calls / rate.calls
        wait = await self._script(_ADMIT, scope, calls, math.ceil(window * 1000), secrets.token_hex(8))
        now, admitted = asyncio.get_running_loop().time(), self._admitted[scope]
        while admitted and admitted[0] <= now - window:
            admitted.popleft()
        if wait is None:
            wait = admitted[-calls] + window - now if len(admitted) >= calls else 0
        if not wait:
            admitted.append(now)
        return wait

    def _gap(self, scope: str, spacing: float, now: float) -> float:
        return self._sent_at.get(scope, -math.inf) + spacing * _SENT_MARGIN - now

    async def _script(self, script: str, scope: str, *args: Any) -> float | None:
        redis = self._redis
        wait = await redis.call(lambda: redis.client.eval(script, 1, f"bowen:rate:{scope}", *args))
        return None if wait is None else float(wait) / 1000

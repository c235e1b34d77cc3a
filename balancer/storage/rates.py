"""Rates of keys and clients: counted in Redis when it is there, and always in this process too."""

import asyncio
import math
import secrets
from collections import defaultdict, deque
from typing import Any

from balancer.storage.shared import SharedRedis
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


class Rates:
    def __init__(self, redis: SharedRedis) -> None:
        self._redis = redis
        self._free_at: dict[str, float] = {}
        self._sent_at: dict[str, float] = {}
        self._admitted: defaultdict[str, deque[float]] = defaultdict(deque)

    def wait(self, scope: str) -> float:
        """Seconds until the next free turn, as far as this process knows."""
        return max(0.0, self._free_at.get(scope, -math.inf) - asyncio.get_running_loop().time())

    def book(self, scope: str, spacing: float) -> float:
        """Take the next turn here and now, so that the very next search sees it taken. Gives its time."""
        turn_at = asyncio.get_running_loop().time() + self.wait(scope)
        self._free_at[scope] = turn_at + spacing * _BOOKED_MARGIN
        return turn_at

    async def await_turn(self, scope: str, spacing: float, turn_at: float, patience: float) -> bool:
        """Wait for a booked turn. False if other nodes have pushed it more than `patience` seconds off."""
        loop, booked = asyncio.get_running_loop(), spacing * _BOOKED_MARGIN
        patience_ms = math.ceil(patience * 1000)
        if (wait := await self._script(_BOOK, scope, booked * 1000, patience_ms)) is not None:
            taken = round(wait * 1000) <= patience_ms
            turn_at = loop.time() + wait
            self._free_at[scope] = turn_at + (booked if taken else 0)
            if not taken:
                return False
        wait = max(turn_at - loop.time(), self._gap(scope, spacing, loop.time()))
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

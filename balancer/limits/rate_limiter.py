"""Rate limits. Redis, when it is there, makes them hold over all processes; otherwise each process keeps its own.

A call that would exceed a key's rate is queued (`book`). One that would exceed a client's rate is refused (`admit`).
A scope names what is limited: a key, the account that several keys share, or a client.
"""

import asyncio
import math
import secrets
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial
from typing import Any

from balancer.storage.redis import SharedRedis
from fairshare.key_queue import KeyQueue, Turn
from fairshare.shares import current_client
from providers.units import Rate

# The scripts count in milliseconds, by Redis's clock, and return how long to wait.
_NOW = "local t = redis.call('TIME') local now = t[1] * 1000 + t[2] / 1000 "
# The values are the time from which the key is free, and when that was written, in case the clock is set back since.
# ARGV: the time to reserve, and the longest wait to accept.
_RESERVE = f"""{_NOW}
local set_back = tonumber(redis.call('GET', KEYS[2]) or 0) > now + 1000
local wait = set_back and 0 or math.max(0, tonumber(redis.call('GET', KEYS[1]) or 0) - now)
if wait <= tonumber(ARGV[2]) then
  redis.call('SET', KEYS[1], string.format('%.3f', now + wait + ARGV[1]), 'PX', math.ceil(wait + ARGV[1]) + 1)
  redis.call('SET', KEYS[2], string.format('%.3f', now), 'PX', math.ceil(wait + ARGV[1]) + 1)
end
return math.ceil(wait)"""
# The value is the set of recent calls, by time. ARGV: a name for this call, the longest window, and then the most
# calls and the window of each rate. Returns a wait for each rate.
_ADMIT = f"""{_NOW}
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, string.format('%.3f', now - ARGV[2]))
redis.call('ZREMRANGEBYSCORE', KEYS[1], string.format('%.3f', now + 1000), '+inf') -- the clock was set back
local waits, full = {{}}, false
for at = 3, #ARGV, 2 do
  local oldest = redis.call('ZRANGE', KEYS[1], '-' .. ARGV[at], '-' .. ARGV[at], 'WITHSCORES')[2]
  local wait = oldest and math.max(0, math.ceil(oldest + ARGV[at + 1] - now)) or 0
  waits[#waits + 1], full = wait, full or wait > 0
end
if not full then
  redis.call('ZADD', KEYS[1], string.format('%.3f', now), ARGV[1])
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return waits"""


class RateLimiter:
    def __init__(self, redis: SharedRedis) -> None:
        self._redis = redis
        self._queues: dict[str, KeyQueue] = {}
        self._admitted: defaultdict[str, deque[float]] = defaultdict(deque)

    def wait(self, scope: str) -> float:
        """Seconds that a new call of the current client would wait for this key, as far as this process knows."""
        queue = self._queues.get(scope)
        return queue.wait(current_client.get()) if queue else 0.0

    def book(self, scope: str, spacing: float) -> Turn:
        """Gives the current client a place in the queue of a key that takes one call every `spacing` seconds."""
        if scope not in self._queues:
            self._queues[scope] = KeyQueue(partial(self._reserve, scope))
        return self._queues[scope].book(current_client.get(), spacing)

    async def admit(self, scope: str, rates: Sequence[Rate]) -> list[float]:
        """The seconds to wait for each rate's sliding window. The call is counted only if they are all 0."""
        windows = [_window(rate) for rate in rates]
        longest = max(seconds for _, seconds in windows)
        bounds = [each for calls, seconds in windows for each in (calls, math.ceil(seconds * 1000))]
        shared = await self._script(_ADMIT, scope, secrets.token_hex(8), math.ceil(longest * 1000), *bounds)
        # Also counted in this process, so that the window is not empty at the moment when Redis fails.
        now, admitted = asyncio.get_running_loop().time(), self._admitted[scope]
        while admitted and admitted[0] <= now - longest:
            admitted.popleft()
        if shared is None:
            waits = [max(0, admitted[-calls] + span - now) if len(admitted) >= calls else 0 for calls, span in windows]
        else:
            waits = [each / 1000 for each in shared]
        if not any(waits):
            admitted.append(now)
        return waits

    def close(self) -> None:
        for queue in self._queues.values():
            queue.close()

    async def _reserve(self, scope: str, seconds: float, longest_wait: float) -> float | None:
        wait = await self._script(_RESERVE, scope, seconds * 1000, math.floor(longest_wait * 1000))
        return None if wait is None else float(wait) / 1000

    async def _script(self, script: str, scope: str, *args: Any) -> Any:
        """The script's result, or None without Redis."""
        redis, keys = self._redis, (f"bowen:rate:{scope}", f"bowen:rate-written:{scope}")
        return await redis.call(lambda: redis.client.eval(script, len(keys), *keys, *args))


def _window(rate: Rate) -> tuple[int, float]:
    """The rate as a whole number of calls, and the seconds that they may take."""
    calls = max(1, math.floor(rate.calls))
    return calls, rate.seconds * calls / rate.calls

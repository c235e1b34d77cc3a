"""An optional Redis connection. Searches keep working while Redis is unavailable."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import structlog

from balancer.core import faults

if TYPE_CHECKING:
    from redis.asyncio import Redis

T = TypeVar("T")

TIMEOUT = 0.75

_REFUSAL_SECONDS = 30

log = structlog.get_logger(__name__)


class SharedRedis:
    """The connection to Redis. Once it is lost, it is not used until the background ping succeeds.

    A call that times out does not mark Redis as down, since it may only have queued behind a burst in this process.
    The ping, which has its own connection, decides whether Redis has frozen. Nor does a command that Redis refuses,
    as it refuses writes when its memory is full: that is a fault, and other commands go on.
    """

    client: "Redis"

    def __init__(self, url: str) -> None:
        self.configured = self.up = bool(url)
        if url:
            from redis.asyncio import BlockingConnectionPool, Redis  # slow to import, and most installs have none

            self.client = Redis.from_pool(BlockingConnectionPool.from_url(url, max_connections=16))
            self._pinger = Redis.from_url(url)

    async def call(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Runs a command. Gives None if Redis is unavailable or refuses it."""
        if not self.up:
            return None
        try:
            async with asyncio.timeout(TIMEOUT):
                return await work()
        except TimeoutError:
            return None
        except Exception as error:  # redis-py, django-redis and the channel layer raise different types
            self._failed(error)
            return None

    async def ping(self) -> None:
        try:
            async with asyncio.timeout(TIMEOUT):
                await self._pinger.ping()
        except Exception as error:
            if self._failed(error):
                return
        if not self.up:
            log.info("Redis is back")
        self.up = True

    async def close(self) -> None:
        if self.configured:
            with suppress(Exception):
                await asyncio.wait_for(asyncio.gather(self.client.aclose(), self._pinger.aclose()), TIMEOUT)

    def _failed(self, error: Exception) -> bool:
        """Notes the error, and returns whether the connection is lost."""
        from redis import exceptions

        cause = error.__cause__ if isinstance(error.__cause__, exceptions.RedisError) else error
        if not isinstance(cause, OSError | exceptions.ConnectionError | exceptions.TimeoutError):
            # Only the type, since Redis's message can quote the command.
            faults.report(faults.Kind.REDIS_REFUSES, type(cause).__name__, lasts=_REFUSAL_SECONDS)
            return False
        if self.up:
            log.warning("Redis is unavailable; caching and pacing go on in memory", cause=type(error).__name__)
        self.up = False
        return True

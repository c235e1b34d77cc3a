"""An optional Redis connection. Searches keep working while Redis is unavailable."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import structlog

if TYPE_CHECKING:
    from redis.asyncio import Redis

T = TypeVar("T")

TIMEOUT = 0.75

log = structlog.get_logger(__name__)


class SharedRedis:
    """The connection to Redis. After an error it is not used until the background ping succeeds.

    A call that times out does not mark Redis as down, since it may only have queued behind a burst in this process.
    The ping, which has its own connection, decides whether Redis has frozen.
    """

    client: "Redis"

    def __init__(self, url: str) -> None:
        self.configured = self.up = bool(url)
        if url:
            from redis.asyncio import BlockingConnectionPool, Redis  # slow to import, and most installs have none

            self.client = Redis.from_pool(BlockingConnectionPool.from_url(url, max_connections=16))
            self._pinger = Redis.from_url(url)

    async def call(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Runs a command. Gives None while Redis is unavailable."""
        if not self.up:
            return None
        try:
            async with asyncio.timeout(TIMEOUT):
                return await work()
        except TimeoutError:
            return None
        except Exception as error:  # redis-py, django-redis and the channel layer raise different types
            self._lose(error)
            return None

    async def ping(self) -> None:
        try:
            async with asyncio.timeout(TIMEOUT):
                await self._pinger.ping()
        except Exception as error:
            self._lose(error)
        else:
            if not self.up:
                log.info("Redis is back")
            self.up = True

    async def close(self) -> None:
        if self.configured:
            with suppress(Exception):
                await asyncio.wait_for(asyncio.gather(self.client.aclose(), self._pinger.aclose()), TIMEOUT)

    def _lose(self, error: Exception) -> None:
        if self.up:
            log.warning("Redis is unavailable; caching and pacing go on in memory", cause=type(error).__name__)
        self.up = False

"""Redis, as something that a search can always do without."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import structlog

if TYPE_CHECKING:
    from redis.asyncio import Redis

T = TypeVar("T")

PATIENCE = 0.75

log = structlog.get_logger(__name__)


class SharedRedis:
    """One failure or slow call turns it off. Only the background ping turns it on, so no search waits twice."""

    client: "Redis"

    def __init__(self, url: str) -> None:
        self.configured = self.up = bool(url)
        if url:
            from redis.asyncio import BlockingConnectionPool, Redis  # slow to import, and most installs have none

            self.client = Redis.from_pool(BlockingConnectionPool.from_url(url, max_connections=16))

    async def call(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """None while Redis is not there."""
        return await self._try(work) if self.up else None

    async def ping(self) -> None:
        if self.configured and await self._try(lambda: self.client.ping()) and not self.up:
            self.up = True
            log.info("Redis is back")

    async def close(self) -> None:
        if self.configured:
            await self._try(self.client.aclose)

    async def _try(self, work: Callable[[], Awaitable[T]]) -> T | None:
        try:
            async with asyncio.timeout(PATIENCE):
                return await work()
        except Exception as error:  # redis-py, django-redis and the channel layer each have their own
            if self.up:
                log.warning("Redis is away; caching and pacing go on in memory", cause=type(error).__name__)
            self.up = False
            return None

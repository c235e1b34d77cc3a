"""Redis, as something that a search can always do without."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from django_redis.exceptions import ConnectionInterrupted
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

T = TypeVar("T")

PATIENCE = 0.75

log = structlog.get_logger(__name__)


class SharedRedis:
    """One failure or slow call turns it off. Only the background ping turns it on, so no search waits twice."""

    def __init__(self, url: str) -> None:
        self.configured = self.up = bool(url)
        self._url = url
        self._client: Redis | None = None

    @property
    def client(self) -> Redis:
        if self._client is None:
            self._client = Redis.from_pool(BlockingConnectionPool.from_url(self._url, max_connections=16))
        return self._client

    async def call(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """None while Redis is not there."""
        return await self._try(work) if self.up else None

    async def ping(self) -> None:
        if self.configured and await self._try(lambda: self.client.ping()) and not self.up:
            self.up = True
            log.info("Redis is back")

    async def close(self) -> None:
        if self._client:
            await self._try(self._client.aclose)

    async def _try(self, work: Callable[[], Awaitable[T]]) -> T | None:
        try:
            async with asyncio.timeout(PATIENCE):
                return await work()
        except (RedisError, ConnectionInterrupted, OSError) as error:
            if self.up:
                log.warning("Redis is away; caching and pacing go on in memory", cause=type(error).__name__)
            self.up = False
            return None

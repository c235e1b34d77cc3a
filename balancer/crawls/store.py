"""Async access to crawl jobs. The database thread and its connection open with the first job."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import Error

from balancer.core.errors import ErrorCode, SearchError
from balancer.limits.concurrency import FairLimit
from balancer.storage.database import DatabaseThread

T = TypeVar("T")

_TIMEOUT = 10.0
_MAX_POLLS = 64


class CrawlStore:
    def __init__(self) -> None:
        self._database: DatabaseThread | None = None
        # Polls share the thread with the renewals of running jobs, which a long queue would make lapse.
        self.polls = FairLimit(_MAX_POLLS, "polls of crawls in flight")

    async def run(self, work: Callable[..., T], *args: Any) -> T:
        """Runs a function of `balancer.crawls.rows`. Raises SearchError while the database is unavailable."""
        self._database = self._database or DatabaseThread("crawls")
        try:
            async with asyncio.timeout(_TIMEOUT):
                try:
                    return await self._database.run(work, *args)
                except Error:  # the connection may have died while it was idle
                    return await self._database.run(work, *args)
        except (Error, TimeoutError):
            message = "Crawl jobs cannot be used while the database is unavailable."
            raise SearchError(503, ErrorCode.DATABASE_UNAVAILABLE, message, retry_after=2) from None

    async def close(self) -> None:
        if self._database:
            await self._database.close(1.0)

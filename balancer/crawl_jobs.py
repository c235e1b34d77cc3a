"""Runs a crawl as a job: on the node that took it, with its state in the database for every node to see."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import structlog

from balancer.context import T
from balancer.core.callers import Caller, ClientConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_reply import ReadingReply
from balancer.core.reading_request import CrawlRequest
from balancer.core.request import Parsed
from balancer.crawls import rows
from balancer.crawls.rows import Job, Status
from balancer.gateway import Gateway
from balancer.pipeline import crawl

_RENEW_EVERY = 2.0
_TIME_TO_COLLECT = 60.0  # the least that a result is kept for

Render = Callable[[ReadingReply | SearchError], bytes]

log = structlog.get_logger(__name__)


async def start(gateway: Gateway, asked: Parsed[CrawlRequest], caller: Caller, render: Render) -> str:
    """Returns the job's id once the call is admitted, or raises its refusal. `render` makes the result to keep."""
    job = _RunningJob(gateway, render)
    crawling = gateway.runtime.spawn(crawl(gateway, asked.with_details(on_admitted=job.add), caller))
    either: list[asyncio.Future[Any]] = [crawling, job.added]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    except asyncio.CancelledError:  # nobody would have the id
        crawling.cancel()
        raise
    if not job.added.done():
        await crawling
    gateway.runtime.spawn(job.follow(crawling))
    return job.id


async def find(gateway: Gateway, job_id: str, client: ClientConfig) -> Job:
    return await _on_job(gateway, rows.find, job_id, client)


async def cancel(gateway: Gateway, job_id: str, client: ClientConfig) -> None:
    """The job's node stops at its next renewal. Raises SearchError if the job has completed or failed."""
    if (status := await _on_job(gateway, rows.cancel, job_id, client)) != Status.CANCELLED:
        raise SearchError(409, ErrorCode.CONFLICT, f"The crawl has already {status}.")


async def _on_job(gateway: Gateway, query: Callable[..., T | None], job_id: str, client: ClientConfig) -> T:
    with gateway.crawls.polls.held(client.name):
        if found := await gateway.crawls.run(query, job_id, client, gateway.runtime.clock()):
            return found
    raise SearchError(404, ErrorCode.NOT_FOUND, "This client has no crawl with that id. It may have expired.")


class _RunningJob:
    def __init__(self, gateway: Gateway, render: Render) -> None:
        self.id = str(uuid.uuid4())
        self.added: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._gateway, self._render, self._clock = gateway, render, gateway.runtime.clock

    async def add(self, screened: Caller) -> None:
        await self._gateway.crawls.run(rows.add, self.id, screened, self._clock())
        self.added.set_result(None)

    async def follow(self, crawling: "asyncio.Task[ReadingReply]") -> None:
        """Renews the job until the crawl ends, and stores how it did. If this node stops first, the job lapses."""
        while not (await asyncio.wait([crawling], timeout=_RENEW_EVERY))[0]:
            with suppress(SearchError):  # the database may be back by the next renewal
                if not await self._gateway.crawls.run(rows.renew, self.id, self._clock()):
                    crawling.cancel()
                    return
        try:
            reply = crawling.result()
        except SearchError as error:
            await self._finish(Status.FAILED, error)
        else:
            await self._finish(Status.COMPLETED if reply.results or not reply.failed else Status.FAILED, reply)

    async def _finish(self, status: str, end: ReadingReply | SearchError) -> None:
        config, lifetime = self._gateway.config, rows.LIFETIME
        if config.privacy != "full":
            lifetime = min(lifetime, max(config.caching.ttl, _TIME_TO_COLLECT))
        result = await asyncio.to_thread(self._render, end)
        try:
            await self._gateway.crawls.run(rows.finish, self.id, status, result, self._clock() + lifetime)
        except SearchError:
            log.warning("The database is unavailable, so a crawl's result was not stored")

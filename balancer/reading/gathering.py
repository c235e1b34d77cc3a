"""Gets pages from the providers, with the pools, failover and costs of a search."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from balancer.attempts.errand import Errand
from balancer.attempts.race import Race
from balancer.choosing.pool import Pool
from balancer.reading.job import ReadingJob
from balancer.reading.replies import ReadingReply
from balancer.reading.requests import flaw
from balancer.visit import Visit
from providers.direct.addresses import looks_private
from providers.errors import Outcome
from providers.reading import Failure, Read, Reading

_ONLY_DIRECT = "a private address is read only by the provider direct, within BOWEN_FETCH_ALLOW"


class Gathering:
    """The first provider that works gets every URL. What it cannot read goes to Bowen's own reader, for nothing."""

    def __init__(self, visit: Visit, reading: Reading, route: Sequence[Pool], seconds: float) -> None:
        self._visit, self._reading, self._route, self._seconds = visit, reading, route, seconds
        self._deadline = asyncio.get_running_loop().time() + seconds - visit.elapsed_ms() / 1000
        self._errands: list[Errand[Read]] = []
        self._jobs: list[ReadingJob] = []

    async def fill(self, reply: ReadingReply) -> None:
        """Raises SearchError when no provider worked, which is not the same as no page being readable."""
        links = [url for url in self._reading.urls if not flaw(url)]
        # An intranet's addresses are not for third parties, and a self-hosted provider would pass the guard.
        private = [url for url in links if looks_private(url)]
        public = [url for url in links if url not in private]
        own = [pool for pool in self._route if pool.config.adapter.keyless]
        await asyncio.gather(self._with_second_try(public, own), self._race(private, own))
        if self._errands and not any(job.deliveries for job in self._jobs):
            raise self._errands[0].failure()
        self._collect(reply)
        if self._reading.operation == "extract":
            reply.results.sort(key=lambda page: links.index(page.url))
        if self._reading.operation == "extract" or not reply.results:
            done = {*reply.urls, *(each.url for each in reply.failed)}
            reply.failed += [Failure(url, self._cause(url, bool(own))) for url in self._reading.urls if url not in done]

    async def _with_second_try(self, urls: list[str], own: list[Pool]) -> None:
        if not (job := await self._race(urls, self._route)):
            return
        read = {page.url for each in job.deliveries for page in each.value.pages}
        if read and self._reading.operation != "extract":
            return
        asked = {each.provider.name for each in job.deliveries}
        if asked and asyncio.get_running_loop().time() < self._deadline:
            await self._race([url for url in urls if url not in read], [p for p in own if p.config.name not in asked])

    async def _race(self, urls: list[str], route: Sequence[Pool]) -> ReadingJob | None:
        if not (urls and route):
            return None
        job = ReadingJob(replace(self._reading, urls=tuple(urls)), self._deadline, route[-1].config.name)
        errand = self._visit.errand(job, self._seconds)
        self._jobs.append(job)
        self._errands.append(errand)
        # A crawl that broke off may have been billed, and may still be running there.
        await Race(errand, route, frugal=self._reading.operation == "crawl").run()
        return job

    def _collect(self, reply: ReadingReply) -> None:
        causes: dict[str, list[str]] = {}
        deliveries = [each for job in self._jobs for each in job.deliveries]
        for delivery in deliveries:
            read, name, known = delivery.value, delivery.provider.name, set(reply.urls)
            if read.pages and reply.results and self._reading.operation != "extract":
                continue  # a probe crawled the same site
            reply.results += [page for page in read.pages if page.url not in known]
            for failure in read.failed:
                causes.setdefault(failure.url, []).append(f"{name}: {failure.error}")
            if read.pages:
                reply.providers += [] if name in reply.providers else [name]
                reply.notes += read.notes
                reply.partial |= read.partial
        reply.failed = [Failure(url, "; ".join(why)) for url, why in causes.items() if url not in reply.urls]
        reply.partial |= any(errand.timed_out or errand.refusal for errand in self._errands)

    def _cause(self, url: str, has_own: bool) -> str:
        if problem := flaw(url):
            return f"this {problem}"
        if looks_private(url) and not has_own:
            return _ONLY_DIRECT
        for job, errand in zip(self._jobs, self._errands, strict=True):
            if url in job.reading.urls and not job.deliveries:
                return errand.failure().message
        asked = (each.provider for each in self._visit.trace if each.outcome is Outcome.EMPTY)
        return f"{', '.join(dict.fromkeys(asked))}: no page was found there"

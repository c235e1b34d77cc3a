"""Gets pages from the providers, with the pools, failover and costs of a search."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from balancer.context import RequestContext
from balancer.core.reading_reply import ReadingReply
from balancer.core.reading_request import flaw
from balancer.routing.pool import Pool
from balancer.upstream.failover import Failover
from balancer.upstream.read_operation import ReadOperation
from balancer.upstream.request import UpstreamRequest
from providers.direct.addresses import looks_private
from providers.errors import Outcome
from providers.reading import Failure, Read, Reading

_ONLY_DIRECT = "a private address is read only by the provider direct, within BOWEN_FETCH_ALLOW"


class ReadDispatch:
    """The first provider that works gets every URL. What it cannot read goes to Bowen's own reader, for nothing."""

    def __init__(self, context: RequestContext, reading: Reading, route: Sequence[Pool], seconds: float) -> None:
        self._context, self._reading, self._route, self._seconds = context, reading, route, seconds
        self._deadline = asyncio.get_running_loop().time() + seconds - context.elapsed_ms() / 1000
        self._upstreams: list[UpstreamRequest[Read]] = []
        self._operations: list[ReadOperation] = []

    async def read_into(self, reply: ReadingReply) -> None:
        """Raises SearchError when no provider worked, which is not the same as no page being readable."""
        links = [url for url in self._reading.urls if not flaw(url)]
        # An intranet's addresses are not for third parties, and a self-hosted provider would pass the guard.
        private = [url for url in links if looks_private(url)]
        public = [url for url in links if url not in private]
        own = [pool for pool in self._route if pool.config.adapter.keyless]
        await asyncio.gather(self._with_second_try(public, own), self._fail_over(private, own))
        if self._upstreams and not any(operation.results for operation in self._operations):
            raise self._upstreams[0].failure()
        self._collect(reply)
        if self._reading.operation == "extract":
            reply.results.sort(key=lambda page: links.index(page.url))
        if self._reading.operation == "extract" or not reply.results:
            done = {*reply.urls, *(each.url for each in reply.failed)}
            reply.failed += [Failure(url, self._cause(url, bool(own))) for url in self._reading.urls if url not in done]

    async def _with_second_try(self, urls: list[str], own: list[Pool]) -> None:
        if not (operation := await self._fail_over(urls, self._route)):
            return
        read = {page.url for each in operation.results for page in each.value.pages}
        if read and self._reading.operation != "extract":
            return
        asked = {each.provider.name for each in operation.results}
        if asked and asyncio.get_running_loop().time() < self._deadline:
            await self._fail_over(
                [url for url in urls if url not in read], [p for p in own if p.config.name not in asked]
            )

    async def _fail_over(self, urls: list[str], route: Sequence[Pool]) -> ReadOperation | None:
        if not (urls and route):
            return None
        operation = ReadOperation(replace(self._reading, urls=tuple(urls)), self._deadline, route[-1].config.name)
        upstream = self._context.upstream(operation, self._seconds)
        self._operations.append(operation)
        self._upstreams.append(upstream)
        # A crawl that broke off may have been billed, and may still be running there.
        await Failover(upstream, route, single_try=self._reading.operation == "crawl").run()
        return operation

    def _collect(self, reply: ReadingReply) -> None:
        causes: dict[str, list[str]] = {}
        results = [each for operation in self._operations for each in operation.results]
        for result in results:
            read, name, known = result.value, result.provider.name, set(reply.urls)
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
        reply.partial |= any(upstream.timed_out or upstream.refusal for upstream in self._upstreams)

    def _cause(self, url: str, has_own: bool) -> str:
        if problem := flaw(url):
            return f"this {problem}"
        if looks_private(url) and not has_own:
            return _ONLY_DIRECT
        for operation, upstream in zip(self._operations, self._upstreams, strict=True):
            if url in operation.reading.urls and not operation.results:
                return upstream.failure().message
        asked = (each.provider for each in self._context.attempts if each.outcome is Outcome.EMPTY)
        return f"{', '.join(dict.fromkeys(asked))}: no page was found there"

"""Extract, crawl and map: admitted, routed, paid for and audited like a search."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from balancer.context import RequestContext
from balancer.core.callers import Caller
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest, ReadingRequest
from balancer.core.text import one_line
from balancer.gateway import Gateway
from balancer.results.budget import frame, share_out
from balancer.routing.plan import named_pools, none_configured, ranked
from balancer.upstream.read_dispatch import ReadDispatch
from providers.reading import Reading

R = TypeVar("R", bound=ReadingReply)
Extras = Mapping[str, Any] | None


async def extract(gateway: Gateway, request: ExtractRequest, caller: Caller, extras: Extras = None) -> ReadingReply:
    """Raises SearchError. `extras` are Tavily's own fields, which reach a Tavily upstream unchanged."""
    reading = Reading("extract", request.urls, request.format, extras=extras or {})
    return await _read(gateway, request, caller, reading, ReadingReply(), request.max_chars, request.query)


async def crawl(gateway: Gateway, request: CrawlRequest, caller: Caller, extras: Extras = None) -> ReadingReply:
    wanted = (request.max_depth, request.limit, request.instructions or "")
    reading = Reading("crawl", (request.url,), request.format, *wanted, extras=extras or {})
    return await _read(gateway, request, caller, reading, ReadingReply(), request.max_chars, request.instructions)


async def map_site(gateway: Gateway, request: MapRequest, caller: Caller, extras: Extras = None) -> MapReply:
    wanted = (request.max_depth, request.limit, request.instructions or "")
    reading = Reading("map", (request.url,), "text", *wanted, extras=extras or {})
    return await _read(gateway, request, caller, reading, MapReply(), None, None)


async def _read(
    gateway: Gateway,
    request: ReadingRequest,
    caller: Caller,
    reading: Reading,
    reply: R,
    max_chars: int | None,
    query: str | None,
) -> R:
    operation, runtime, routing = reading.operation, gateway.runtime, gateway.config.routing
    async with RequestContext(gateway, caller, operation, " ".join(reading.urls), request) as context:
        reply.id, reply.attempts = context.id, context.attempts
        if request.model_extra:
            reply.notes.append(f"Unknown fields were ignored: {one_line(', '.join(request.model_extra))[:200]}.")
        route = named_pools(request.providers, (operation,), caller.client, gateway.pools, reply.notes)
        if request.fallback:
            others = ranked(gateway.pools, operation, caller.client, runtime.rng, runtime.clock())
            route += [pool for pool in others if pool not in route]
        if not route:
            raise none_configured(reply.notes, operation, caller.client)
        seconds = request.timeout or (routing.deadline if operation == "extract" else routing.long_deadline)
        await ReadDispatch(context, reading, route, seconds).read_into(reply)
        if max_chars:
            await _fit(reply, max_chars, query or "")
        context.provider, context.urls = next(iter(reply.providers), ""), reply.urls
        context.outcome = "empty" if not reply.results else "partial" if reply.partial or reply.failed else "ok"
        reply.latency_ms = context.elapsed_ms()
    return reply


async def _fit(reply: ReadingReply, max_chars: int, query: str) -> None:
    texts = [page.content for page in reply.results]
    bare = replace(reply, results=[replace(page, content="") for page in reply.results])
    kept = await share_out(texts, [0] * len(texts), query, max_chars - frame(bare.body()))
    reply.truncated = kept != texts
    reply.results = [replace(page, content=text) for page, text in zip(reply.results, kept, strict=True)]

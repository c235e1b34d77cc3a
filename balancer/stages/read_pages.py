"""Reads the pages of a search's results, as part of that search's cost, audit row and deadline.

`read` is the pipeline that gets pages. A page that cannot be read becomes a note, and never fails the call.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from balancer.context import Next, NextSearch, RequestContext, SearchContext
from balancer.core.context_request import ContextRequest
from balancer.core.details import CallDetails
from balancer.core.errors import SearchError
from balancer.core.reading_reply import ReadingResults, page_notes
from balancer.core.reading_request import MAX_URLS, ExtractRequest
from balancer.core.reply import Result, SearchResults
from balancer.core.request import SearchRequest
from balancer.routing.plan import Plan, ranked
from balancer.routing.prices import countable
from balancer.routing.reading_plan import is_own_reader, readers_in_order

MAX_PAGE_CHARS = 50_000

_SHARE_FOR_A_SITE = 0.2  # of the time that a `context` call has for searching and reading
_MIN_SITE_SECONDS = 1.0
_SITE_WAITS_IN_ALL = 3  # reading time in per-site timeouts: one for Bowen's reader, two for parsing and another reader

Read = Next[ExtractRequest, ReadingResults]


async def read_top(context: SearchContext, call_next: NextSearch, *, read: Read) -> SearchResults:
    """Reads the first `read_top` results, and cuts a very long page to the passages that match the query."""
    found, request = await call_next(context), context.request
    if not (request.read_top and (wanted := _extract_request(request, found.results[: request.read_top]))):
        return found
    plan = _plan(context, found, for_evidence=False)
    found = await _with_pages(
        found, context.with_request(wanted, CallDetails()).with_plan(plan, context.deadline), read
    )
    results = list(found.results)
    for at, result in enumerate(results):
        if result.url in wanted.urls and result.content and len(result.content) > MAX_PAGE_CHARS:
            cutting = [result.content], [0], request.query, MAX_PAGE_CHARS, context.seconds_to_cut()
            [content], _ = await context.ranking_for([result]).share_out(*cutting)
            results[at] = replace(result, content=content)
    return replace(found, results=results, truncated=found.truncated or results != found.results)


async def read_for_evidence(
    context: RequestContext[ContextRequest], call_next: Next[ContextRequest, SearchResults], *, read: Read
) -> SearchResults:
    """Reads whole pages, from the cheapest reader first, and does not wait for a slow site."""
    found, request = await call_next(context), context.request
    count = MAX_URLS if request.read_top is None else request.read_top
    if request.read_top is not None:
        rest = [replace(each, content=None) for each in found.results[count:]]
        found = replace(found, results=[*found.results[:count], *rest])
    if not (wanted := _extract_request(request, found.results[:count])):
        return found
    site_seconds = max(_MIN_SITE_SECONDS, _SHARE_FOR_A_SITE * (context.deadline - context.record.started))
    deadline = min(context.deadline, asyncio.get_running_loop().time() + _SITE_WAITS_IN_ALL * site_seconds)
    plan = _plan(context, found, for_evidence=True)
    reading = context.with_request(wanted, CallDetails(site_seconds=site_seconds)).with_plan(plan, deadline)
    return await _with_pages(found, reading, read)


def _extract_request(request: SearchRequest, results: Sequence[Result]) -> ExtractRequest | None:
    """The request for those results that came without their page's text, if there are any."""
    urls = tuple(each.url for each in results if not each.content)
    return ExtractRequest.model_construct(urls=urls, cache=request.cache, timeout=request.timeout) if urls else None


async def _with_pages(found: SearchResults, context: RequestContext[ExtractRequest], read: Read) -> SearchResults:
    if not context.plan.in_turn:
        return replace(found, notes=[*found.notes, "No page was read: no provider that reads pages is switched on."])
    try:
        got = await read(context)
    except SearchError as error:
        notes = [*found.notes, f"No page was read. {error.message}"]
        return replace(found, notes=notes, partial=True, cached=found.stale)
    pages = {page.url: page for page in got.pages}
    results = [
        replace(each, content=page.content, published=each.published or page.published, private=page.private)
        if (page := pages.get(each.url))
        else each
        for each in found.results
    ]
    return replace(
        found,
        results=results,
        notes=[*found.notes, *page_notes(got.pages), *_unread_notes(found, got, brief=context.plan.sparing)],
        partial=found.partial or got.partial or bool(got.failed),
        cached=found.stale or (found.cached and got.cached),
    )


def _unread_notes(found: SearchResults, got: ReadingResults, *, brief: bool) -> list[str]:
    """A note for each unread page. With `brief`, one summary note, since a `context` reply has no list of results."""
    if brief and got.failed:
        causes = "; ".join(dict.fromkeys(each.error for each in got.failed))[:200]
        count = f"{len(got.failed)} of {len(got.failed) + len(got.pages)}"
        return [f"{count} pages were not read, so their snippets stood in ({causes})."]
    ranks = {each.url: rank for rank, each in enumerate(found.results, 1)}
    return [f"Result {ranks[each.url]} was not read ({each.error})." for each in got.failed]


def _plan(context: SearchContext, found: SearchResults, *, for_evidence: bool) -> Plan:
    """The providers that may read the pages. For evidence, Bowen's own reader always goes first."""
    gateway, request, audience = context.gateway, context.request, context.plan.audience
    others = ranked(gateway.pools, "extract", context.caller.client, gateway.runtime.rng, gateway.runtime.clock())
    ready = gateway.pools.ready("extract")
    named = [pool for pool in context.plan.in_turn if pool.config.name in audience.named and pool in ready]
    if context.plan.single_attempt:  # a comparison has stated its cost, which has none for pages
        named = []
    if audience.private:  # a public provider that the call names gets its query, but not the private one's results
        named = [pool for pool in named if pool.config.private]
        audience = replace(audience, named=frozenset(pool.config.name for pool in named))
    if request.mode == "free" or not request.fallback:
        # A caller who ruled out the other keyed providers does not expect to pay them for pages.
        others = [pool for pool in others if is_own_reader(pool)]
    own_first = for_evidence or gateway.config.routing.reading_first == "direct"
    route = readers_in_order(named, others, audience, own_first=own_first)
    route = countable(route, context.caller.client, gateway.config)
    if for_evidence:
        route.sort(key=lambda pool: not is_own_reader(pool))
    return Plan(route, accepts_stale=found.stale, sparing=for_evidence, audience=audience)

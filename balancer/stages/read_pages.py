"""Reads a search's first `read_top` results, on the search's own account and within its deadline."""

from dataclasses import replace

from balancer.context import Next, RequestContext
from balancer.core.errors import SearchError
from balancer.core.reading_reply import ReadingResults
from balancer.core.reading_request import ExtractRequest
from balancer.core.reply import SearchResults
from balancer.core.request import SearchRequest
from balancer.results.budget import share_out
from balancer.routing.plan import Plan, ranked

MAX_PAGE_CHARS = 50_000


async def read_pages(
    context: RequestContext[SearchRequest],
    call_next: Next[SearchRequest, SearchResults],
    *,
    read: Next[ExtractRequest, ReadingResults],
) -> SearchResults:
    """`read` is the pipeline that gets pages. A page that cannot be read becomes a note, and never fails the search."""
    found, request = await call_next(context), context.request
    ranks = {each.url: rank for rank, each in enumerate(found.results[: request.read_top], 1) if not each.content}
    if not ranks:
        return found
    if not (plan := _plan(context, found)).in_turn:
        return replace(found, notes=[*found.notes, "No page was read: no provider that reads pages is switched on."])
    wanted = ExtractRequest.model_construct(urls=tuple(ranks), cache=request.cache, timeout=request.timeout)
    try:
        got = await read(context.with_request(wanted).with_plan(plan, context.deadline))
    except SearchError as error:
        return replace(
            found, notes=[*found.notes, f"No page was read. {error.message}"], partial=True, cached=found.stale
        )
    texts = {page.url: page.content for page in got.pages}
    for url in (too_long := [url for url, text in texts.items() if len(text) > MAX_PAGE_CHARS]):
        [texts[url]] = await share_out([texts[url]], [0], request.query, MAX_PAGE_CHARS)
    return replace(
        found,
        results=[replace(each, content=texts[each.url]) if each.url in texts else each for each in found.results],
        notes=[*found.notes, *(f"Result {ranks[each.url]} was not read ({each.error})." for each in got.failed)],
        partial=found.partial or got.partial or bool(got.failed),
        truncated=found.truncated or bool(too_long),
        cached=found.stale or (found.cached and got.cached),
    )


def _plan(context: RequestContext[SearchRequest], found: SearchResults) -> Plan:
    """The providers that may read the pages."""
    gateway, request = context.gateway, context.request
    route = ranked(gateway.pools, "extract", context.caller.client, gateway.runtime.rng, gateway.runtime.clock())
    if request.mode == "free" or not request.fallback:
        # A caller who ruled out the other keyed providers does not expect to pay them for pages.
        allowed = () if request.mode == "free" else found.providers
        route = [pool for pool in route if pool.config.adapter.keyless or pool.config.name in allowed]
    return Plan(route, accepts_stale=found.stale)

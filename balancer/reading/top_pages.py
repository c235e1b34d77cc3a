"""`read_top`: reads a search's best pages, on the search's own account and within its deadline."""

from balancer.context import RequestContext
from balancer.core.callers import ClientConfig
from balancer.core.errors import SearchError
from balancer.core.reading_reply import ReadingReply
from balancer.core.reply import SearchResults
from balancer.core.request import SearchRequest
from balancer.gateway import Gateway
from balancer.results.budget import share_out
from balancer.routing.plan import ranked
from balancer.upstream.read_dispatch import ReadDispatch
from providers.errors import Outcome
from providers.reading import Reading

# The pages stay in the cache with their search, and the cache counts entries, not bytes.
MAX_PAGE_CHARS = 50_000


async def read_top(
    gateway: Gateway,
    context: RequestContext,
    client: ClientConfig,
    request: SearchRequest,
    found: SearchResults,
    seconds: float,
) -> None:
    """Never fails the search: a page that was not read becomes a note."""
    wanted = {each.url: (rank, each) for rank, each in enumerate(found.results[: request.read_top], 1)}
    if not (urls := tuple(url for url, (_, result) in wanted.items() if not result.content)):
        return
    route = ranked(gateway.pools, "extract", client, gateway.runtime.rng, gateway.runtime.clock())
    # A caller who ruled out the other keyed providers does not expect to pay them for pages.
    allowed = () if request.mode == "free" else None if request.fallback else found.providers
    route = [pool for pool in route if allowed is None or pool.config.adapter.keyless or pool.config.name in allowed]
    if not route:
        found.notes.append("No page was read: no provider that reads pages is switched on.")
        return
    reply = ReadingReply()
    try:
        await ReadDispatch(context, Reading("extract", urls), route, seconds).read_into(reply)
    except SearchError as error:
        found.notes.append(f"No page was read. {error.message}")
        reply.partial = True
    for page in reply.results:
        _, result = wanted[page.url]
        result.content = page.content
        if len(page.content) > MAX_PAGE_CHARS:
            [result.content] = await share_out([page.content], [0], request.query, MAX_PAGE_CHARS)
            found.truncated = True
    found.notes += [f"Result {wanted[each.url][0]} was not read ({each.error})." for each in reply.failed]
    found.partial |= reply.partial or bool(reply.failed)
    found.cost = context.saved + sum(each.cost for each in context.attempts if each.outcome is Outcome.OK)

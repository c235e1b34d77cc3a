"""`read_top`: reads a search's best pages, on the search's own account and within its deadline."""

from balancer.callers import ClientConfig
from balancer.choosing.plan import ranked
from balancer.errors import SearchError
from balancer.gateway import Gateway
from balancer.reading.gathering import Gathering
from balancer.reading.replies import ReadingReply
from balancer.reply import Findings
from balancer.request import SearchRequest
from balancer.results.budget import share_out
from balancer.visit import Visit
from providers.errors import Outcome
from providers.reading import Reading

# The pages stay in the cache with their search, and the cache counts entries, not bytes.
MAX_PAGE_CHARS = 50_000


async def read_top(
    gateway: Gateway, visit: Visit, client: ClientConfig, request: SearchRequest, findings: Findings, seconds: float
) -> None:
    """Never fails the search: a page that was not read becomes a note."""
    wanted = {each.url: (rank, each) for rank, each in enumerate(findings.results[: request.read_top], 1)}
    if not (urls := tuple(url for url, (_, result) in wanted.items() if not result.content)):
        return
    route = ranked(gateway.pools, "extract", client, gateway.services.rng, gateway.services.clock())
    # A caller who ruled out the other keyed providers does not expect to pay them for pages.
    allowed = () if request.mode == "free" else None if request.fallback else findings.providers
    route = [pool for pool in route if allowed is None or pool.config.adapter.keyless or pool.config.name in allowed]
    if not route:
        findings.notes.append("No page was read: no provider that reads pages is switched on.")
        return
    reply = ReadingReply()
    try:
        await Gathering(visit, Reading("extract", urls), route, seconds).fill(reply)
    except SearchError as error:
        findings.notes.append(f"No page was read. {error.message}")
        reply.partial = True
    for page in reply.results:
        _, result = wanted[page.url]
        result.content = page.content
        if len(page.content) > MAX_PAGE_CHARS:
            [result.content] = await share_out([page.content], [0], request.query, MAX_PAGE_CHARS)
            findings.truncated = True
    findings.notes += [f"Result {wanted[each.url][0]} was not read ({each.error})." for each in reply.failed]
    findings.partial |= reply.partial or bool(reply.failed)
    findings.cost = visit.saved + sum(each.cost for each in visit.trace if each.outcome is Outcome.OK)

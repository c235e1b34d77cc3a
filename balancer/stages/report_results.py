"""Shows a comparison all the results of a `context` call, whose reply has only those that it cites."""

from balancer.context import Next, RequestContext, S
from balancer.core.reply import SearchResults


async def report_results(context: RequestContext[S], call_next: Next[S, SearchResults]) -> SearchResults:
    found = await call_next(context)
    if context.details.on_results:
        context.details.on_results(found.results)
    return found

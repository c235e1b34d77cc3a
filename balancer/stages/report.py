"""Tells the code that started a call what its reply cannot, through the callbacks in the call's details."""

from balancer.context import Next, RequestContext, S, T
from balancer.core.reply import SearchResults


async def report_admission(context: RequestContext[S], call_next: Next[S, T]) -> T:
    """Tells an interface that replies before the call ends that the policy and the limits have let the call in."""
    if context.details.on_admitted:
        await context.details.on_admitted(context.caller)
    return await call_next(context)


async def report_results(context: RequestContext[S], call_next: Next[S, SearchResults]) -> SearchResults:
    """Shows a comparison all the results of a `context` call, whose reply has only those that it cites."""
    found = await call_next(context)
    if context.details.on_results:
        context.details.on_results(found.results)
    return found

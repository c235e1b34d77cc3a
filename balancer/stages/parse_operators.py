"""Parses the operators in the query, once for all the providers and pages that it may go to."""

from balancer.context import Next, RequestContext
from balancer.core.operators import find_operators
from balancer.core.reply import SearchResults
from balancer.core.request import SearchRequest


async def parse_operators(
    context: RequestContext[SearchRequest], call_next: Next[SearchRequest, SearchResults]
) -> SearchResults:
    operators = find_operators(context.request.query)
    return await call_next(context.with_details(operators=operators) if operators else context)

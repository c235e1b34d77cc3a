"""Parses the operators in the query, once for all the providers and pages that it may go to."""

from balancer.context import NextSearch, SearchContext
from balancer.core.operators import find_operators
from balancer.core.reply import SearchResults


async def parse_operators(context: SearchContext, call_next: NextSearch) -> SearchResults:
    operators = find_operators(context.request.query)
    return await call_next(context.with_details(operators=operators) if operators else context)

"""Searches for a question and its alternative wordings concurrently, and interleaves the results."""

import asyncio

from balancer.context import Next, RequestContext
from balancer.core.context_request import ContextRequest
from balancer.core.errors import SearchError
from balancer.core.reply import SearchResults
from balancer.results.merge import interleave


async def search_each_query(
    context: RequestContext[ContextRequest], call_next: Next[ContextRequest, SearchResults]
) -> SearchResults:
    """Runs the inner stages once for each query. A search that fails becomes a note, unless they all do."""
    request = context.request
    if len(queries := request.all_queries) == 1:
        return await call_next(context)
    parts = [context.with_request(request.model_copy(update={"query": each, "queries": ()})) for each in queries]
    ends = await asyncio.gather(*map(call_next, parts), return_exceptions=True)
    found, failures = list[SearchResults](), dict[int, SearchError]()
    for number, end in enumerate(ends, 1):
        if isinstance(end, SearchError):
            failures[number] = end
        elif isinstance(end, BaseException):
            raise end
        else:
            found.append(end)
    if not found:
        raise failures[1]
    notes = [note for each in found for note in each.notes]
    notes += [f"Query {number} was not searched. {error.message}" for number, error in failures.items()]
    return SearchResults(
        results=interleave([each.results for each in found]),
        providers=list(dict.fromkeys(name for each in found for name in each.providers)),
        notes=list(dict.fromkeys(notes)),
        partial=bool(failures) or any(each.partial for each in found),
        cached=not failures and all(each.cached for each in found),
        stale=any(each.stale for each in found),
    )

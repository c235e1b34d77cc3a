"""With `rerank`, asks the providers for more results than are wanted, and keeps those that match the query best."""

from dataclasses import replace

from balancer.context import NextSearch, SearchContext
from balancer.core.field_types import MAX_RESULTS
from balancer.core.reply import SearchResults

_MIN_CANDIDATES = 10


async def rerank(context: SearchContext, call_next: NextSearch) -> SearchResults:
    request = context.request
    if not request.rerank:
        return await call_next(context)
    if context.plan.mode == "answer":
        found = await call_next(context)
        return replace(found, notes=[*found.notes, "rerank was ignored: an answer cites its sources by number."])
    context.gateway.ranking.warm_up()
    candidates = min(MAX_RESULTS, max(_MIN_CANDIDATES, 2 * request.max_results))
    found = await call_next(context.with_request(request.model_copy(update={"max_results": candidates})))
    texts = [f"{each.title}\n{each.snippet}" for each in found.results]
    order, notes = await context.ranking_for(found.results).order(request.query, texts, context.seconds_left())
    # Each result takes the score of its new position, so that scores stay in descending order.
    results = [replace(found.results[at], score=place.score) for at, place in zip(order, found.results, strict=True)]
    count = request.max_results
    found = replace(found, results=results[:count], surplus=[*results[count:], *found.surplus])
    # A note means that the ranker failed. Such results are not cached, so the next search tries the ranker again.
    return replace(
        found, has_more=found.has_more or bool(found.surplus), notes=[*found.notes, *notes], cacheable=not notes
    )

"""Cuts a reply's texts down to the request's `max_chars`."""

from balancer.context import Next, RequestContext
from balancer.core.reading_reply import ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest
from balancer.results.budget import Budget
from balancer.results.fit_pages import best_passages, parts
from balancer.results.fit_search import fit

PagesRequest = ExtractRequest | CrawlRequest


async def fit_search(
    context: RequestContext[SearchRequest], call_next: Next[SearchRequest, SearchReply]
) -> SearchReply:
    reply, request = await call_next(context), context.request
    if not request.max_chars:
        return reply
    budget = Budget(request.max_chars, context.ranking, context.seconds_to_cut())
    return await fit(reply, budget, request.text_frame)


async def fit_pages(context: RequestContext[PagesRequest], call_next: Next[PagesRequest, ReadingReply]) -> ReadingReply:
    reply, request = await call_next(context), context.request
    offset = request.offset if isinstance(request, ExtractRequest) else 0
    if not (request.query and request.max_chars):
        return parts(reply, offset, request.max_chars)
    budget = Budget(request.max_chars, context.ranking, context.seconds_to_cut())
    return await best_passages(parts(reply, offset, None), request.query, budget)

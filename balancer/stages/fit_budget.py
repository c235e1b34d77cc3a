"""Cuts a reply's texts down to the request's `max_chars`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from balancer.context import Next, RequestContext, SearchContext
from balancer.core.reading_reply import ReadingReply, ReplyPage
from balancer.core.reading_request import CrawlRequest, ExtractRequest
from balancer.core.reply import Result, SearchReply
from balancer.core.request import SearchRequest
from balancer.results.budget import Budget
from balancer.results.fit_pages import best_passages, fits, outlines, parts, whole, without_outlines
from balancer.results.fit_search import fit

_CHARS_FOR_AN_ATTEMPT = 80  # a call to a reranking service joins the reply's attempts after the reply is measured
_NO_OUTLINE = "A page came from its reader with no outline. To list its sections, call extract with outline: true."

PagesRequest = ExtractRequest | CrawlRequest


async def fit_search(context: SearchContext, call_next: Next[SearchRequest, SearchReply]) -> SearchReply:
    reply, request = await call_next(context), context.request
    if not request.max_chars:
        return reply
    reply = await fit(reply, _budget(context, request.max_chars, reply.results), context.details.text_frame)
    if (cost := context.record.cost) == reply.cost_usd:
        return reply
    # A reranking service was paid for the cut.
    return replace(reply, cost_usd=cost, for_text=reply.for_text and replace(reply.for_text, cost_usd=cost))


async def fit_pages(context: RequestContext[PagesRequest], call_next: Next[PagesRequest, ReadingReply]) -> ReadingReply:
    reply, request = await call_next(context), context.request
    offset = request.offset if isinstance(request, ExtractRequest) else 0
    if isinstance(request, ExtractRequest) and request.outline:
        return outlines(reply, offset, request.max_chars)
    if not request.max_chars or fits(reply, offset, request.max_chars):
        return whole(reply, offset)
    if offset:  # the first part had the outline
        reply = without_outlines(reply)
    elif request.format == "text" and not all(page.outlined for page in reply.results):
        reply = replace(reply, notes=[*reply.notes, _NO_OUTLINE])
    if not request.query:
        return parts(reply, offset, request.max_chars)
    return await best_passages(reply, request.query, offset, _budget(context, request.max_chars, reply.results))


def _budget(context: RequestContext[Any], max_chars: int, sources: Iterable[Result | ReplyPage]) -> Budget:
    ranking = context.ranking_for(sources)
    kept_free = _CHARS_FOR_AN_ATTEMPT if ranking.config.ranker == "remote" else 0
    return Budget(max_chars - kept_free, ranking, context.seconds_to_cut())

"""Cuts a reply's texts down to the request's `max_chars`."""

from dataclasses import replace

from balancer.context import Next, RequestContext
from balancer.core.reading_reply import ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest
from balancer.results.budget import fit, frame, share_out

PagesRequest = ExtractRequest | CrawlRequest


async def fit_search(
    context: RequestContext[SearchRequest], call_next: Next[SearchRequest, SearchReply]
) -> SearchReply:
    reply, max_chars = await call_next(context), context.request.max_chars
    return await fit(reply, max_chars) if max_chars else reply


async def fit_pages(context: RequestContext[PagesRequest], call_next: Next[PagesRequest, ReadingReply]) -> ReadingReply:
    reply, request = await call_next(context), context.request
    if not request.max_chars:
        return reply
    texts = [page.content for page in reply.results]
    bare = replace(reply, results=[replace(page, content="") for page in reply.results])
    kept = await share_out(texts, [0] * len(texts), request.query or "", request.max_chars - frame(bare.body()))
    pages = [replace(page, content=text) for page, text in zip(reply.results, kept, strict=True)]
    return replace(reply, results=pages, truncated=kept != texts)

"""Builds this caller's reply from the inner stages' results, which may be shared with other callers."""

from typing import Any

from balancer.context import Next, NextSearch, RequestContext, SearchContext
from balancer.core.reading_reply import MapReply, ReadingReply, ReadingResults, page_notes
from balancer.core.reading_request import ReadingRequest
from balancer.core.reply import SearchReply
from balancer.core.request import MAX_PAGE

Reading = RequestContext[ReadingRequest]


async def build_search_reply(context: SearchContext, call_next: NextSearch) -> SearchReply:
    found, plan = await call_next(context), context.plan
    first = 1 if found.stale else 0  # the note that the results are stale stays first
    return SearchReply(
        id=context.record.id,
        query=context.request.query,
        providers=found.providers,
        results=found.results,
        next_page=context.request.page + 1 if found.has_more and context.request.page < MAX_PAGE else None,
        images=found.images,
        answer=found.answer,
        model=found.model,
        scene=plan.scene.name if plan.scene else None,
        cached=found.cached,
        stale=found.stale,
        partial=found.partial,
        truncated=found.truncated,
        notes=[*found.notes[:first], *context.request.notes(context.details), *plan.notes, *found.notes[first:]],
        cost_usd=context.record.cost,
        latency_ms=context.record.elapsed_ms(),  # usually still correct at the audit stage, which then needs no copy
        attempts=context.record.attempts,
    )


async def build_pages_reply(context: Reading, call_next: Next[ReadingRequest, ReadingResults]) -> ReadingReply:
    read = await call_next(context)
    return ReadingReply(results=read.pages, **_reading_fields(context, read))


async def build_map_reply(context: Reading, call_next: Next[ReadingRequest, ReadingResults]) -> MapReply:
    read = await call_next(context)
    return MapReply(urls=[page.url for page in read.pages], **_reading_fields(context, read))


def _reading_fields(context: Reading, read: ReadingResults) -> dict[str, Any]:
    return {
        "id": context.record.id,
        "failed": read.failed,
        "providers": read.providers,
        "partial": read.partial,
        "cached": read.cached,
        "notes": [*context.request.notes(context.details), *context.plan.notes, *read.notes, *page_notes(read.pages)],
        "attempts": context.record.attempts,
    }

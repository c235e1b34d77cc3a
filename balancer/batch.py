"""Runs several searches concurrently. Each is limited, billed and audited separately, and fails independently."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import Parsed, SearchRequest
from balancer.gateway import Gateway
from balancer.pipeline import search

MAX_SEARCHES = 20

End = SearchReply | SearchError


async def search_all(
    gateway: Gateway, requests: Sequence[Parsed[SearchRequest] | SearchError], caller: Caller, *, unique: bool
) -> list[End]:
    """Returns a reply or an error for each request, in order. `unique` drops results already in an earlier reply."""
    # A client that may have only a few calls in flight has its searches queued, and not refused.
    slots = asyncio.Semaphore(caller.client.max_in_flight or MAX_SEARCHES)

    async def one(request: Parsed[SearchRequest] | SearchError) -> End:
        if isinstance(request, SearchError):
            return request
        try:
            async with slots:
                return await search(gateway, request, caller)
        except SearchError as error:
            return error.with_traceback(None)  # its frames would keep it until the next garbage collection

    ends = await asyncio.gather(*map(one, requests))
    return _without_repeats(ends) if unique else ends


def _without_repeats(ends: Sequence[End]) -> list[End]:
    seen, kept = set[str](), []
    for end in ends:
        if isinstance(end, SearchReply):
            results = [each for each in end.results if each.identity not in seen]
            seen.update(each.identity for each in results)
            if dropped := len(end.results) - len(results):
                end = replace(end, results=results, notes=[*end.notes, f"Left out as in an earlier reply: {dropped}."])
        kept.append(end)
    return kept

"""The one search function: cache, coalesce, plan, attempts, fit to budget, audit."""

import asyncio
from collections.abc import Mapping
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from balancer.cache import Entry
from balancer.context import RequestContext
from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply, SearchResults
from balancer.core.request import SearchRequest, WidenedHost
from balancer.core.text import one_line
from balancer.gateway import Gateway
from balancer.reading.top_pages import read_top
from balancer.results.budget import fit
from balancer.routing.plan import Plan, plan_search
from balancer.upstream.dispatch import SearchOperation, find
from providers.values import Query


async def search(
    gateway: Gateway, request: SearchRequest, caller: Caller, extras: Mapping[str, Any] | None = None
) -> SearchReply:
    """Raises SearchError. `extras` are Tavily's own fields, which reach a Tavily upstream unchanged."""
    async with RequestContext(gateway, caller, "search", request.query, request) as context:
        runtime = gateway.runtime
        plan = plan_search(request, caller.client, gateway.pools, gateway.config, runtime.rng, runtime.clock())
        query = _query(request, extras or {}, runtime.clock())
        found, stale = await _cached_or_found(gateway, context, caller, request, query, plan)
        reply = SearchReply(
            id=context.id,
            query=request.query,
            providers=found.providers,
            results=found.results,
            answer=found.answer,
            model=found.model,
            scene=plan.scene,
            cached=context.cached,
            stale=bool(stale),
            partial=found.partial,
            truncated=found.truncated,
            notes=[*_request_notes(request, plan), *plan.notes, *found.notes],
            attempts=context.attempts,
        )
        if stale:
            minutes = (runtime.clock() - stale.stored_at) / 60
            reply.notes.insert(0, f"Every provider failed, so these results are from {minutes:.0f} minutes ago.")
        if request.max_chars:
            await fit(reply, request.max_chars)
        context.provider, context.urls = reply.provider, [result.url for result in reply.results]
        context.outcome = _outcome(reply)
        reply.latency_ms = context.elapsed_ms()
    return reply


async def _cached_or_found(
    gateway: Gateway, context: RequestContext, caller: Caller, request: SearchRequest, query: Query, plan: Plan
) -> tuple[SearchResults, Entry | None]:
    """The findings, and the expired entry that they came from if every provider failed."""
    client, routing = caller.client, gateway.config.routing

    def key_with(pages: int) -> str:
        return gateway.cache.key(
            [getattr(query, name) for name in Query.__dataclass_fields__ if name != "today"],
            (
                plan.mode,
                plan.scene,
                plan.include_answer,
                request.providers,
                request.fallback,
                pages,
                bool(plan.leading),
            ),
            sorted(client.allowed_providers),
        )

    async def look_up(key: str, *, counted: bool = True) -> tuple[Entry | None, bool]:
        if not request.cache:
            return None, False
        usable = {pool.config.name for pool in plan.in_turn}
        return await gateway.cache.get(key, lambda found: usable.issuperset(found.providers), counted=counted)

    entry, fresh = await look_up(key := key_with(request.read_top))
    if entry and fresh:
        context.cached, context.saved = True, entry.found.cost
        return entry.found, None

    slow = any("answer" in pool.config.adapter.operations for pool in plan.in_turn)
    seconds = request.timeout or (routing.long_deadline if slow else routing.deadline)

    async def keep(key: str, found: SearchResults) -> SearchResults:
        if (found.results or found.answer) and not found.partial:
            await gateway.cache.put(key, found)
        return found

    async def find_and_keep() -> SearchResults:
        upstream = context.upstream(SearchOperation(query, wants_answer=plan.include_answer), seconds)
        if not request.read_top:
            return await keep(key, await find(plan, upstream, query.max_results))
        # The list is kept apart from its pages, so that trying a failed page again does not buy the list again.
        listed, fresh = await look_up(list_key := key_with(0), counted=False)  # its miss is already counted
        if listed and fresh:
            found, context.saved = listed.found, listed.found.cost
        else:
            found = await keep(list_key, await find(plan, upstream, query.max_results))
        found = deepcopy(found)
        await read_top(gateway, context, client, request, found, seconds)
        return await keep(key, found)

    def start() -> "asyncio.Task[SearchResults]":
        context.work = task = gateway.runtime.spawn(find_and_keep())
        return task

    # One client's short deadline or spent budget must not fail another's search.
    payer = client.id if client.monthly_budget is not None else None
    flight = (key, request.timeout, payer) if request.cache else context.id

    async def join() -> SearchResults:
        while True:
            try:
                return await gateway.single_flight.join(flight, start)
            except SearchError as error:  # the deadline of a search that began earlier is not this one's
                if context.work or error.status != 504 or context.elapsed_ms() / 1000 > seconds / 2:
                    raise

    try:
        found = await join()
    except SearchError as error:
        if entry is None or error.status < 500:
            raise
        context.cached = True
        return entry.found, entry
    if context.work is None:
        context.cached, context.saved = True, found.cost
    return found, None


def _query(request: SearchRequest, extras: Mapping[str, Any], now: float) -> Query:
    return Query(
        text=request.query,
        today=datetime.fromtimestamp(now, UTC).date(),
        max_results=request.max_results,
        topic=request.topic,
        search_depth=request.search_depth,
        time_range=None if request.start_date or request.end_date else request.time_range,
        start_date=request.start_date,
        end_date=request.end_date,
        include_domains=tuple(sorted(set(request.include_domains))),
        exclude_domains=tuple(sorted(set(request.exclude_domains))),
        country=request.country,
        language=request.language,
        include_answer=request.include_answer,
        extras=extras,
    )


def _request_notes(request: SearchRequest, plan: Plan) -> list[str]:
    notes = []
    if request.time_range and (request.start_date or request.end_date):
        notes.append("time_range was ignored, because start_date and end_date override it.")
    if request.scene and plan.mode != "smart":
        notes.append("scene was ignored, because only mode smart has scenes.")
    if widened := [host for host in request.include_domains + request.exclude_domains if isinstance(host, WidenedHost)]:
        notes.append(f"Domain filters take no path, so they cover all of {', '.join(dict.fromkeys(widened))[:200]}.")
    if request.model_extra:
        notes.append(f"Unknown fields were ignored: {one_line(', '.join(request.model_extra))[:200]}.")
    return notes


def _outcome(reply: SearchReply) -> str:
    if reply.stale:
        return "stale"
    if not (reply.results or reply.answer):
        return "empty"
    return "partial" if reply.partial else "ok"

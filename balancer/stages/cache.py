"""Serves a search from the cache, stores complete results, and falls back on expired ones when every provider fails."""

import math
from dataclasses import replace

from balancer.context import NextSearch, SearchContext
from balancer.core import metrics
from balancer.core.errors import SearchError
from balancer.core.reply import SearchResults

_NEWS_SCENE = "news_realtime"


async def derive_key(context: SearchContext, call_next: NextSearch) -> SearchResults:
    return await call_next(context.with_key(search_key(context)))


def search_key(context: SearchContext) -> str:
    """A key from all that changes a search's results: the query, the route, the ranker and the client's scope."""
    request, plan = context.request, context.plan
    # Without today's date, so that entries outlive midnight.
    query = (request.query, context.details.passthrough, *request.query_options().values())
    route = (plan.mode, plan.scene, request.providers, request.fallback, bool(plan.leading))
    ranker = request.rerank and context.gateway.config.ranking
    scope = context.caller.client.cache_scope(context.gateway.config.caching.shared)
    return context.gateway.cache.key(query, route, ranker, scope)


async def read_cache(context: SearchContext, call_next: NextSearch) -> SearchResults:
    cache, record = context.gateway.cache, context.record
    if not (cache.enabled and context.request.cache):
        return await call_next(context)
    usable = {pool.config.name for pool in context.plan.in_turn}
    kept = await cache.searches.get(context.key, lambda found: usable.issuperset(found.providers))
    if kept and kept.fresh:
        record.cache_counters.append(metrics.CACHE_HITS_L2 if kept.from_redis else metrics.CACHE_HITS)
        record.saved += kept.value.cost
        return replace(kept.value, cached=True)
    record.cache_counters.append(metrics.CACHE_MISSES)
    try:
        return await call_next(context)
    except SearchError as error:
        if kept is None or error.status < 500 or not _may_be_stale(context):
            raise
        age = f"{kept.age / 60:.0f} minutes" if kept.age >= 120 else f"{math.ceil(kept.age)} s"
        note = f"Every provider failed, so these results are from {age} ago."
        return replace(kept.value, notes=[note, *kept.value.notes], cached=True, stale=True)


def _may_be_stale(context: SearchContext) -> bool:
    """Whether old results will do. They would be wrong for a search for what is new, and misleading if unmarked."""
    request, scene = context.request, context.plan.scene
    is_news = request.topic == "news" or bool(scene and scene.name == _NEWS_SCENE)
    is_recent = (
        request.time_range or request.start_date or (context.details.operators and context.details.operators.first_day)
    )
    return context.caller.marks_stale and not (is_news or is_recent)


async def store(context: SearchContext, key: str, found: SearchResults) -> None:
    gateway, audience = context.gateway, context.plan.audience
    # The mark only keeps an entry out of Redis, so an install without Redis need not look at each URL.
    is_private = audience.private or (
        gateway.redis.configured and audience.any_private((*found.results, *found.surplus))
    )
    await gateway.cache.searches.put(key, found, private=is_private)


async def write_cache(context: SearchContext, call_next: NextSearch) -> SearchResults:
    """Stores complete results. It runs inside `coalesce`, so they are stored once, even if the first caller left."""
    cache, key = context.gateway.cache, context.key
    found = await call_next(context)
    whole = (found.results or found.answer) and found.cacheable and not found.partial
    if whole and cache.may_store(key):
        await store(context, key, found)
    return found

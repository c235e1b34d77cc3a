"""Serves result pages after the first, from one list of results that grows on demand.

The list holds every result that follows page 1, each once. It is extended from the providers that gave page 1 until
they run out, then from the next provider. It is cached, so later pages pay only for new results.
"""

from dataclasses import replace

from balancer.context import NextSearch, SearchContext
from balancer.core import metrics
from balancer.core.errors import SearchError
from balancer.core.reply import SearchResults
from balancer.results.merge import score_at
from balancer.routing.plan import Plan, can_serve, is_engine, untried
from balancer.stages.cache import search_key, store

_MAX_CALLS = 20  # for one page


async def paginate(context: SearchContext, call_next: NextSearch) -> SearchResults:
    request, cache = context.request, context.gateway.cache
    if request.page == 1:
        return await call_next(context)
    page_one = context.with_request(request.model_copy(update={"page": 1}))
    first = await call_next(page_one)
    # A new first page starts a new list, or later pages could repeat its results.
    key = cache.key(search_key(page_one), [each.identity for each in first.results])
    usable = {pool.config.name for pool in context.plan.in_turn}
    kept = await cache.searches.get(key, lambda later: usable.issuperset(later.providers)) if request.cache else None
    empty = SearchResults([], [], next_calls=first.next_calls)
    known = kept.value if kept and (kept.fresh or first.stale) else _extended(empty, first, replace(first, results=()))

    end = (request.page - 1) * request.max_results
    later, errors = await _fill(context, call_next, first, replace(known, cached=True), end)
    if later.results is not known.results and not later.stale and cache.may_store(key):
        await store(context, key, replace(later, notes=()))
        context.record.cache_counters.append(metrics.CACHE_MISSES)
    results = later.results[end - request.max_results : end]
    if errors and not results:
        raise errors[-1]
    is_short = len(results) < request.max_results
    return SearchResults(
        results=results,
        providers=list(dict.fromkeys(name for each in results for name in each.providers)) or first.providers,
        notes=list(dict.fromkeys([*first.notes, *later.notes, *(error.message for error in errors if is_short)])),
        has_more=len(later.results) > end or (not is_short and _next_search(context, later, set()) is not None),
        partial=is_short and bool(errors),
        cached=first.cached and later.cached,
        stale=first.stale or later.stale,
    )


async def _fill(
    context: SearchContext, search: NextSearch, first: SearchResults, later: SearchResults, count: int
) -> tuple[SearchResults, list[SearchError]]:
    """Extends the list to `count` results, or as far as the providers go. Also returns any search errors."""
    errors, failed = [], set[str]()
    for _ in range(_MAX_CALLS if first.results else 0):
        if len(later.results) >= count or not (step := _next_search(context, later, failed)):
            break
        try:
            later = _extended(later, first, await search(step))
        except SearchError as error:
            errors.append(error)
            failed |= {pool.config.name for pool in step.plan.in_turn}
            if error.status < 500:  # a budget is spent, which another provider would not change
                break
    return later, errors


def _next_search(context: SearchContext, later: SearchResults, failed: set[str]) -> SearchContext | None:
    """The context for the next search: a provider's next page, else page 1 of the untried providers, else None."""
    now, deadline = context.gateway.runtime.clock(), context.deadline
    others = [pool for pool in untried(context.plan, later.next_calls) if pool.config.name not in failed]
    going_on = (
        ([pool], call)
        for pool in sorted(context.plan.in_turn, key=is_engine)
        if (call := later.next_calls.get(pool.config.name)) and pool.config.name not in failed
        if can_serve(pool, now) or not others
    )
    pools, (page, size) = next(going_on, (others, (1, context.request.max_results)))
    if not pools:
        return None
    if others and pools is not others:  # keep half the time for the untried providers, in case this one hangs
        deadline -= context.seconds_left() / 2
    names = tuple(sorted(pool.config.name for pool in pools))
    fields = {"page": page, "max_results": size, "providers": names, "fallback": False}
    request = context.request.model_copy(update=fields | {"rerank": False, "include_answer": False})
    return context.with_request(request).with_plan(Plan(pools, audience=context.plan.audience), deadline)


def _extended(later: SearchResults, first: SearchResults, found: SearchResults) -> SearchResults:
    """Returns `later` extended with the results of `found` that are in neither `first` nor `later`."""
    seen, results = {each.identity for each in (*first.results, *later.results)}, list(later.results)
    for result in (*found.results, *found.surplus):
        if result.identity not in seen:
            seen.add(result.identity)
            results.append(replace(result, score=score_at(len(seen))))
    # A provider whose page held nothing new is repeating itself, and is not asked again.
    repeats = bool(found.results) and len(results) == len(later.results) and found.providers[0] in later.next_calls
    return SearchResults(
        results=results,
        providers=list(dict.fromkeys([*later.providers, *found.providers])),
        next_calls={**later.next_calls, **(dict.fromkeys(found.next_calls) if repeats else found.next_calls)},
        notes=[*later.notes, *found.notes],
        cached=later.cached and found.cached,
        stale=later.stale or found.stale,
    )

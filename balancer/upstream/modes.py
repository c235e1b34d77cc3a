"""The order in which each mode calls its providers."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from balancer.core.attempt import calls_made
from balancer.routing.plan import Plan, is_engine
from balancer.routing.pool import Pool
from balancer.upstream.failover import Failover
from balancer.upstream.request import UpstreamRequest, UpstreamResult
from balancer.upstream.search_operation import Listing

_KEYLESS_SECONDS = 7.0  # DuckDuckGo's timeout, and then a call to Bing
_KEYLESS_SHARE = 0.35

Upstream = UpstreamRequest[Listing]
Progress = UpstreamResult[Listing]  # what a search has got so far

_NOTHING: Progress = UpstreamResult()


async def call_providers(plan: Plan, upstream: Upstream) -> Progress:
    """Calls the providers as the plan says. Returns one reply, several to merge, or none."""
    if plan.mode == "merge":
        return await _merge(plan, upstream)
    if plan.mode == "smart":
        return await _smart(plan, upstream)
    if plan.mode == "answer":  # no retries: a gateway tries each of its models, which can take minutes
        return await _in_turn(upstream, plan.in_turn, _NOTHING, single_attempt=True)
    once = plan.single_attempt
    return await _in_turn(upstream, plan.in_turn, _NOTHING, single_attempt=once, probes=not once)


async def _merge(plan: Plan, upstream: Upstream) -> Progress:
    """Calls all the chosen providers at once, and the others only if those give nothing."""
    progress = await _together(upstream, plan.together, _NOTHING, single_attempt=plan.single_attempt)
    return await _in_turn(upstream, _not_called(plan.in_turn, upstream), progress)


async def _smart(plan: Plan, upstream: Upstream) -> Progress:
    """Calls any leading providers, then the scene's two at once, then the other keyed ones, then the keyless."""
    progress = await _in_turn(upstream, plan.leading, _NOTHING, single_attempt=True)
    if _settled(progress) or progress.timed_out:
        return progress
    route = [pool for pool in plan.in_turn if pool not in plan.leading]
    if plan.together:
        if plan.leading and any(map(is_engine, route)):
            progress = await _together(_shortened(upstream), plan.together, progress, single_attempt=True)
            progress = replace(progress, timed_out=False)
        else:
            progress = await _together(upstream, plan.together, progress, single_attempt=True)
        route = _not_called(route, upstream)
    engines = list(filter(is_engine, route))
    if not progress.timed_out and 0 < len(engines) < len(route):
        keyed = [pool for pool in route if pool not in engines]
        progress = await _in_turn(_shortened(upstream), keyed, progress, is_last=False)
        progress = await _in_turn(upstream, engines, replace(progress, timed_out=False))
        route = _not_called(route, upstream)  # what is left has an open breaker, and is the last resort
    return await _in_turn(upstream, route, progress)


async def _in_turn(upstream: Upstream, pools: Sequence[Pool], before: Progress, **options: bool) -> Progress:
    """Tries these providers one by one, unless the search has what it needs or is out of time."""
    if not pools or _settled(before) or before.timed_out:
        return before
    return _added(before, await Failover(upstream, pools, over_budget=bool(before.refusal), **options).run())


async def _together(upstream: Upstream, pools: Sequence[Pool], before: Progress, *, single_attempt: bool) -> Progress:
    """Calls all these providers at once."""
    options = {"is_last": False, "single_attempt": single_attempt, "over_budget": bool(before.refusal)}
    for result in await asyncio.gather(*(Failover(upstream, [pool], **options).run() for pool in pools)):
        before = _added(before, result)
    return before


def _added(before: Progress, new: Progress) -> Progress:
    """Returns `before` plus the best reply in `new`: the first with results, or else the first empty one."""
    best = [each for each in new.results if not each.empty][:1] or new.results[:1]
    return UpstreamResult(
        [*before.results, *best],
        before.timed_out or new.timed_out,
        new.refusal or before.refusal,
        before.retry_in if new.retry_in is None else new.retry_in,
    )


def _settled(progress: Progress) -> bool:
    """Whether there are results, or two providers that found nothing."""
    return len(progress.results) > 1 or any(not each.empty for each in progress.results)


def _not_called(route: Sequence[Pool], upstream: Upstream) -> list[Pool]:
    called = {each.provider for each in calls_made(upstream.attempts) if each.role != "probe"}
    return [pool for pool in route if pool.config.name not in called]


def _shortened(upstream: Upstream) -> Upstream:
    """The request with an earlier deadline, so that keyed providers that hang leave time for the keyless engines."""
    spared = min(_KEYLESS_SECONDS, _KEYLESS_SHARE * (upstream.deadline - upstream.started))
    return replace(upstream, deadline=upstream.deadline - spared)

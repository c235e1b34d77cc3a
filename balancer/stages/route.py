"""Decides which providers a call may use, in what order, and by when."""

from dataclasses import replace

from balancer.context import Next, RequestContext, SearchContext, T
from balancer.core.reading_request import ExtractRequest, ReadingRequest
from balancer.core.request import SearchRequest
from balancer.routing.plan import plan_search
from balancer.routing.reading_plan import plan_reading


async def route_search(context: SearchContext, call_next: Next[SearchRequest, T], *, with_models: bool = False) -> T:
    gateway, request, runtime = context.gateway, context.request, context.gateway.runtime
    setting = context.caller.client, gateway.pools, gateway.config, runtime.rng, runtime.clock()
    plan = plan_search(request, context.details, *setting, with_models=with_models)
    context.record.provider_ids = gateway.config.provider_ids
    slow = plan.mode == "answer" or any("answer" in pool.config.adapter.operations for pool in plan.in_turn)
    seconds = request.timeout or (gateway.config.routing.long_deadline if slow else gateway.config.routing.deadline)
    return await call_next(context.with_plan(plan, context.record.started + seconds))


async def route_reading(context: RequestContext[ReadingRequest], call_next: Next[ReadingRequest, T]) -> T:
    gateway, request, runtime = context.gateway, context.request, context.gateway.runtime
    plan = plan_reading(
        request, context.details, context.caller.client, gateway.pools, gateway.config, runtime.rng, runtime.clock()
    )
    context.record.provider_ids = gateway.config.provider_ids
    routing = gateway.config.routing
    seconds = request.timeout or (routing.deadline if isinstance(request, ExtractRequest) else routing.long_deadline)
    return await call_next(context.with_plan(plan, context.record.started + seconds))


async def limit_to_one_attempt(context: SearchContext, call_next: Next[SearchRequest, T]) -> T:
    """Keeps only the plan's first provider, with no retry and no hedge."""
    plan = replace(context.plan, in_turn=context.plan.in_turn[:1], together=(), leading=(), single_attempt=True)
    return await call_next(context.with_plan(replace(plan, mode="first"), context.deadline))

"""Refuses calls while this node is overloaded or its audit is broken. They get no audit row: storing one may fail."""

from balancer.context import Next, RequestContext, S, T
from balancer.core import metrics


async def shed_load(context: RequestContext[S], call_next: Next[S, T]) -> T:
    if refusal := context.gateway.refusal():
        metrics.ERRORS.labels(refusal.code).inc()
        raise refusal
    return await call_next(context)

"""Refuses calls while this node cannot take any. They get no audit row, since there may be no room for one."""

from typing import TypeVar

from balancer.context import Next, RequestContext, S
from balancer.core import metrics

T = TypeVar("T")


async def shed_load(context: RequestContext[S], call_next: Next[S, T]) -> T:
    if refusal := context.gateway.refusal():
        metrics.ERRORS.labels(refusal.code).inc()
        raise refusal
    return await call_next(context)

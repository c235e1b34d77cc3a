"""Tells an interface that replies before the call ends that the policy and the limits have let the call in."""

from typing import TypeVar

from balancer.context import Next, RequestContext, S

T = TypeVar("T")


async def report_admission(context: RequestContext[S], call_next: Next[S, T]) -> T:
    if context.details.on_admitted:
        await context.details.on_admitted(context.caller)
    return await call_next(context)

"""Gives a call an OpenTelemetry span, and each of its attempts a child span."""

from collections.abc import Awaitable
from typing import TYPE_CHECKING

from balancer.context import Next, RequestContext, S
from balancer.core.attempt import calls_made
from balancer.core.errors import SearchError
from balancer.stages.audit_row import AnyReply, Reply, build_row

if TYPE_CHECKING:
    from balancer.audit.spans import Tracer


def trace(context: RequestContext[S], call_next: Next[S, AnyReply]) -> Awaitable[AnyReply]:
    """Wraps the call in a span if tracing is on. Not a coroutine itself, to avoid overhead while tracing is off."""
    tracer = context.gateway.tracer
    return _traced(context, call_next, tracer) if tracer else call_next(context)


async def _traced(context: RequestContext[S], call_next: Next[S, AnyReply], tracer: "Tracer") -> AnyReply:
    record = context.record
    span = tracer.start(record.operation, context.caller.trace_parent)
    if not span.is_sampled:
        return await call_next(context)
    record.trace_id = span.trace_id
    end: Reply | SearchError | None = None
    try:
        end = reply = await call_next(context)
        return reply
    except SearchError as error:
        end = error
        raise
    finally:
        code = end.code if isinstance(end, SearchError) else ""
        span.end(build_row(context, end), calls_made(record.attempts), code)

"""Admits a call, within this node's capacity and the client's rate limit, quotas and share of concurrent calls."""

from balancer.context import Next, RequestContext, S, T
from balancer.core import metrics
from balancer.core.attempt import calls_made
from balancer.limits import clients
from fairshare.shares import current_client


async def shed_load(context: RequestContext[S], call_next: Next[S, T]) -> T:
    """Refuses the call while this node is overloaded or its audit is broken. It gets no row: storing one may fail."""
    if refusal := context.gateway.refusal():
        metrics.ERRORS.labels(refusal.code).inc()
        raise refusal
    return await call_next(context)


async def admit(context: RequestContext[S], call_next: Next[S, T]) -> T:
    runtime, record, client = context.gateway.runtime, context.record, context.caller.client
    current_client.set(client.name)  # queues in later stages use this to serve clients fairly
    with context.gateway.calls.slot(client, record.operation):
        counts = await clients.admit(context.caller, runtime.rates, runtime.ledger, record.arrived)
        try:
            return await call_next(context)
        except Exception:
            if not calls_made(record.attempts):  # a call that failed before any provider saw it is not counted
                for meter in counts:
                    runtime.ledger.give_back(meter, 1)
            raise

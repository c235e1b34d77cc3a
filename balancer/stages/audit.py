"""Records every call, however it ends, in the audit, the metrics and the log. A reply waits for its audit row."""

import asyncio
from dataclasses import replace
from typing import Any

import structlog

from balancer.audit.rows import Row
from balancer.context import Next, RequestContext, S
from balancer.core import metrics, owner_ids
from balancer.core.attempt import calls_made
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.trials import TRIAL_DOORS
from balancer.stages.audit_row import AnyReply, Reply, build_row, outcome_of

log = structlog.get_logger("bowen.search")


async def audit(context: RequestContext[S], call_next: Next[S, AnyReply]) -> AnyReply:
    writer, record = context.gateway.audit, context.record
    context.gateway.runtime.ledger.begin_call()
    try:
        reply = await call_next(context)
    except asyncio.CancelledError:
        _record_when_work_ends(context)
        raise
    except Exception as error:
        failure = error if isinstance(error, SearchError) else _internal_error(record.id, error)
        if not _only_counted(context, failure) and not await _record(context, failure):
            raise writer.refusal() from None
        failure.call_id = record.id
        raise failure from None
    if reply.latency_ms != (elapsed_ms := record.elapsed_ms()):
        reply = replace(reply, latency_ms=elapsed_ms)
    if not await _record(context, reply):
        raise writer.refusal()
    return reply


def _internal_error(call_id: str, error: Exception) -> SearchError:
    log.error("A search crashed", id=call_id, exc_info=error)
    return SearchError(500, ErrorCode.INTERNAL_ERROR, f"Bowen failed. Its log has the cause, under {call_id}.")


def _is_refusal(context: RequestContext[Any], error: SearchError) -> bool:
    return (error.status < 500 or error.status == 503) and not calls_made(context.record.attempts)


def _only_counted(context: RequestContext[Any], error: SearchError) -> bool:
    """Counts a refusal without writing a row if its client has had too many this minute. Returns True if it did so."""
    record, refusals, client = context.record, context.gateway.refusals, context.caller.client.name
    if not _is_refusal(context, error) or refusals.has_room(client, context.gateway.runtime.clock()):
        return False
    context.gateway.runtime.ledger.end_call_without_row()
    owners = owner_ids.of_caller(context.caller.client)
    refusals.count(client, owners, context.caller.interface, record.operation, outcome_of(error), error.code)
    if context.caller.interface not in TRIAL_DOORS:
        metrics.ERRORS.labels(error.code).inc()
        metrics.SEARCHES.labels("none").inc()
    return True


def _record_when_work_ends(context: RequestContext[Any]) -> None:
    """Records a cancelled call once the tasks it shares with other calls finish, so that its row shows their cost."""
    if running := [task for task in context.record.shared_tasks if not task.done()]:
        running[0].add_done_callback(lambda _: _record_when_work_ends(context))
    else:
        _record(context, None)


def _record(context: RequestContext[Any], end: Reply | SearchError | None) -> "asyncio.Future[bool]":
    """Writes the call's audit row, metrics and log line. The future resolves to whether the row was stored."""
    ledger = context.gateway.runtime.ledger
    try:
        row = build_row(context, end)._replace(charges=ledger.end_call())
    finally:
        ledger.end_call_without_row()
    if isinstance(end, SearchError) and _is_refusal(context, end):
        context.gateway.refusals.stored(context.caller.client.name, row)
    if row.door not in TRIAL_DOORS:
        _count_in_metrics(context, end, row)
    log.info(
        row.operation,
        id=row.id,
        client=row.client,
        door=row.door,
        outcome=end.code if isinstance(end, SearchError) else row.outcome,
        provider=row.provider,
        cached=row.cached,
        ms=row.latency_ms,
    )
    return context.gateway.audit.write(row)


def _count_in_metrics(context: RequestContext[Any], end: Reply | SearchError | None, row: Row) -> None:
    if isinstance(end, SearchError):
        metrics.ERRORS.labels(end.code).inc()
    if counters := context.record.cache_counters:  # count once per call: a hit only if every lookup hit
        (metrics.CACHE_MISSES if metrics.CACHE_MISSES in counters else counters[0]).inc()
    metrics.SEARCHES.labels(row.provider or "none").inc()
    metrics.DURATION.observe(row.latency_ms / 1000)

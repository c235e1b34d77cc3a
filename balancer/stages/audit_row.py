"""Builds the audit row of one call, keeping only what the privacy setting allows."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import orjson

from balancer.audit.privacy import IMPERSONAL, redact
from balancer.audit.rows import Row
from balancer.context import CallRecord, RequestContext
from balancer.core import owner_ids
from balancer.core.answer_reply import AnswerReply
from balancer.core.attempt import calls_made
from balancer.core.context_reply import ContextReply
from balancer.core.errors import SearchError
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reply import SearchReply
from balancer.core.request import Request, SearchRequest
from balancer.models.search_log import MAX_NAME_CHARS, POLICY_OPTION, TEAM_OPTION
from pagetext.characters import one_line, printable

Reply = SearchReply | ContextReply | AnswerReply | ReadingReply | MapReply
AnyReply = TypeVar("AnyReply", bound=Reply)

_MAX_TURNS = 10
_MAX_TURN_CHARS = 2000


def build_row(context: RequestContext[Any], end: Reply | SearchError | None) -> Row:
    """Builds the row. `end` is the reply, the error, or None if the caller left."""
    caller, config, record = context.caller, context.gateway.config, context.record
    if context.details.audit_as_hash and config.privacy == "full":
        config = replace(config, privacy="hashed")
    full = config.privacy == "full"
    reply = None if isinstance(end, SearchError) else end
    outcome, error = reply.outcome if reply else "cancelled", ""
    if isinstance(end, SearchError):
        outcome = outcome_of(end)
        error = one_line(f"{end.code}: {end.message}") if full else end.code
    # A provider's error text can quote the query.
    attempts = record.attempts if full else [replace(each, detail="", by_model=None) for each in record.attempts]
    called = dict.fromkeys(each.provider for each in calls_made(attempts))
    provider = reply.providers[0] if reply and reply.providers else ""
    providers = called if provider in called else (*called, provider)
    urls = reply.urls if reply else ()
    options = _options(context.request, context.details.passthrough, full=full) | _recording(record, full=full)
    if caller.client.team:
        options[TEAM_OPTION] = caller.client.team.name
    if record.trace_id:
        options["trace_id"] = record.trace_id
    if (screening := record.screening).hits:
        options[POLICY_OPTION] = [each._asdict() for each in screening.hits]
    if screening.withheld:  # the inner stages saw these URLs unredacted
        urls = [screening.scrubbed(url) for url in urls]
        attempts = [replace(each, detail=screening.scrubbed(each.detail)) for each in attempts]
    return Row(
        id=record.id,
        created_at=record.arrived,
        client=caller.client.app or caller.client.name,
        end_user=one_line(caller.end_user)[:MAX_NAME_CHARS],
        run=one_line(caller.run)[:MAX_NAME_CHARS],
        address=one_line(caller.address)[:64],
        door=caller.interface,
        operation=record.operation,
        query=redact(context.request.subject, config),
        options=orjson.dumps(options).decode(),
        outcome=outcome,
        error=error,
        provider=provider,
        called=f",{','.join(called)}," if called else "",
        cached=bool(reply and reply.cached),
        result_count=len(urls),
        latency_ms=reply.latency_ms if reply else record.elapsed_ms(),
        cost=record.cost,
        saved=round(record.saved, 6),
        attempts=orjson.dumps(attempts).decode(),
        urls=orjson.dumps([kept for url in urls if (kept := redact(url, config))]).decode(),
        owners=owner_ids.of_caller(caller.client) + owner_ids.of_providers(providers, record.provider_ids),
    )


def outcome_of(error: SearchError) -> str:
    return "refused" if error.status < 500 else "failed"


def _options(request: Request, passthrough: Mapping[str, Any], *, full: bool) -> dict[str, Any]:
    """The fields that the caller set. A search's query has a column of its own."""
    names = request.model_fields_set & request.__dict__.keys()
    if isinstance(request, SearchRequest):
        names.discard("query")
    options = {name: getattr(request, name) for name in sorted(names if full else names & IMPERSONAL)}
    if turns := options.get("history"):  # a chat app sends its whole conversation with every question
        options["history"] = [replace(each, content=each.content[:_MAX_TURN_CHARS]) for each in turns[-_MAX_TURNS:]]
    if full and passthrough:
        # As text, since unchecked JSON can hold values that a database's JSON column refuses.
        options["passthrough"] = printable(json.dumps(passthrough, ensure_ascii=False, default=str))
    return options


def _recording(record: CallRecord, *, full: bool) -> dict[str, Any]:
    """The audit options for the recording that the call used, whether the request, caller or settings selected it."""
    if not record.recording:
        return {}
    return {"replayed": record.replayed} | ({"recording": record.recording} if full else {})

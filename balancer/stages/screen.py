"""Applies the policy to a request.

`screen` runs early, so that the stages after it never see what a rule redacts or blocks. It refuses nothing:
`enforce` does that from inside the audit, so that the refusal has a row.
"""

import asyncio
from dataclasses import replace
from typing import Any

from balancer.context import Next, RequestContext, S, T
from balancer.core.answer_request import AnswerRequest
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_request import ExtractRequest, ReadingRequest, url_problem
from balancer.policy.request_texts import PolicyHit, screen_caller, screen_request
from providers.domains import NOT_ALLOWED

_MAX_CHARS_ON_THE_LOOP = 20_000


async def screen(context: RequestContext[S], call_next: Next[S, T]) -> T:
    if not context.record.screening.screen.reads_text:
        return await call_next(context)
    if _is_bulky(context):
        return await call_next(await asyncio.to_thread(_screened, context))
    return await call_next(_screened(context))


def _is_bulky(context: RequestContext[Any]) -> bool:
    """Whether the request is too large to screen on the event loop. Only unvalidated fields, URLs and turns can be."""
    request, details = context.request, context.details
    if (
        isinstance(request, AnswerRequest)
        and sum(len(each.content) for each in request.history) > _MAX_CHARS_ON_THE_LOOP
    ):
        return True
    if not (details.passthrough or details.unknown_fields or details.derived or type(request) is ExtractRequest):
        return False
    unchecked = (details.passthrough, details.unknown_fields, details.derived, request.subject)
    try:
        return len(repr(unchecked)) > _MAX_CHARS_ON_THE_LOOP
    except RecursionError:
        return True


def _screened(context: RequestContext[S]) -> RequestContext[S]:
    screening, pepper = context.record.screening, context.gateway.config.pepper
    request, details = screen_request(context.request, context.details, screening, pepper)
    caller = screen_caller(context.caller, screening, pepper)
    return replace(context, request=request, details=details, caller=caller) if screening.hits else context


async def enforce(context: RequestContext[S], call_next: Next[S, T]) -> T:
    """Refuses calls that the client or policy forbids. Restores redacted URLs to read, so that signed links work."""
    screening, client, operation = context.record.screening, context.caller.client, context.record.operation
    if not client.may_call(operation):
        screening.add(PolicyHit("operations", operation, "block", ""))
        allowed = ", ".join(sorted(client.operations))
        raise SearchError(403, ErrorCode.FORBIDDEN, f"This client may not call {operation}. It may call: {allowed}.")
    if screening.screen.unreadable:
        raise SearchError(
            503, ErrorCode.POLICY, "The policy cannot be read, so no call is taken. Save it again in the admin."
        )
    if screening.hits and (hit := next((each for each in screening.hits if each.action == "block"), None)):
        message = f"Blocked by the policy's rule {hit.describe()}, in {hit.field}. Leave that out, and try again."
        raise SearchError(403, ErrorCode.POLICY, message, field=hit.field)
    if screening.own_urls:
        context = context.with_request(context.request.model_copy(update=screening.own_urls))
    if screening.screen.domains:
        _check_urls(context)
    try:
        return await call_next(context)
    except SearchError as error:
        if screening.withheld:
            error.message = screening.scrubbed(error.message)
            error.args = (error.message,)
        raise


def _check_urls(context: RequestContext[Any]) -> None:
    """Refuses a reading call none of whose URLs is allowed. If only some are not, each of those fails alone."""
    request, screening = context.request, context.record.screening
    if not (isinstance(request, ReadingRequest) and (domains := screening.screen.domains)):
        return
    field = "urls" if isinstance(request, ExtractRequest) else "url"
    broken = [domains.broken_by(url) for url in request.reading().urls if not url_problem(url)]
    for rule in filter(None, broken):
        screening.add(PolicyHit(rule, "", "block", field))
    if all(broken):
        raise SearchError(403, ErrorCode.POLICY, f"{field}: {NOT_ALLOWED} (rule {broken[0]}).", field=field)

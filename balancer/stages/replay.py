"""Answers a call from the recording that it names, or makes the call and records its reply."""

import asyncio
from dataclasses import replace
from typing import Any

from balancer.context import Next, RequestContext
from balancer.core.callers import ANONYMOUS, ClientConfig
from balancer.core.config import Config
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_request import ReadingRequest
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest
from balancer.recordings.calls import RecordableCall
from balancer.recordings.limits import NOT_ALLOWED
from balancer.recordings.lookup import RecordingLookup
from balancer.recordings.replies import PER_CALL, RecordedReply

Recordable = SearchRequest | ReadingRequest
Context = RequestContext[Recordable]


async def replay(context: Context, call_next: Next[Recordable, RecordedReply]) -> RecordedReply:
    gateway, request, caller = context.gateway, context.request, context.caller
    name = request.recording or caller.recording or gateway.default_recording
    replay_only = request.replay or caller.replay
    if not name and not replay_only and gateway.replay_file is None:
        return await call_next(context)
    call = RecordableCall.of(context.record.operation, request, context.details)
    lookup = RecordingLookup(call, dict(caller.placeholders), context.details.unmasked_urls, caller.interface)
    if gateway.replay_file is not None:
        context.record.recording = gateway.replay_file.name
        return _replayed(context, await asyncio.to_thread(gateway.replay_file.replay, lookup))
    if not name:
        raise SearchError.bad_input("recording", "is required with replay")
    context.record.recording = name
    if recorded := await gateway.recordings.find(caller.client.name, name, lookup, replay=replay_only):
        return _replayed(context, recorded)
    check_may_record(caller.client, gateway.config)
    if context.record.screening.withheld:
        return _with_note(await call_next(context), "This call was not recorded. The policy keeps one of its URLs out.")
    await gateway.recordings.check_room(caller.client.name, name)
    return await _kept(context, name, call, await call_next(context))


def _may_use(context: Context, provider: str) -> bool:
    return context.gateway.pools.permits(context.caller.client, provider)


def _replayed(context: Context, recorded: RecordedReply) -> RecordedReply:
    if forbidden := [name for name in recorded.providers if not _may_use(context, name)]:
        message = f"This client may not use the provider {forbidden[0]}, which gave the recorded reply."
        raise SearchError(403, ErrorCode.FORBIDDEN, message + context.caller.client.advice_on(forbidden[0]))
    context.record.replayed = True
    return replace(recorded, id=context.record.id)


def check_may_record(client: ClientConfig, config: Config) -> None:
    if client.name == ANONYMOUS:
        raise SearchError(403, ErrorCode.FORBIDDEN, "Recording takes a client token. 'bowen token NAME' makes one.")
    if not config.permits_recordings:
        raise SearchError(403, ErrorCode.FORBIDDEN, NOT_ALLOWED)


async def _kept(context: Context, name: str, call: RecordableCall, reply: RecordedReply) -> RecordedReply:
    """Records the reply and returns it. If recording fails, the reply is still returned, since it has been paid for."""
    try:
        earlier = await context.gateway.recordings.keep(context.caller, name, call, reply, context.record.arrived)
    except SearchError as error:
        return _with_note(reply, f"This call was not recorded. {error.message}")
    # A streamed answer has already been read, so no other can take its place.
    if earlier is None or context.details.listener or not all(_may_use(context, name) for name in earlier.providers):
        return reply
    # An identical call was recorded first. Return its reply, so that this run matches later replays.
    return replace(earlier, **{field: getattr(reply, field) for field in PER_CALL if hasattr(reply, field)})


def _with_note(reply: Any, note: str) -> RecordedReply:
    if isinstance(reply, SearchReply) and reply.for_text:
        reply = replace(reply, for_text=replace(reply.for_text, notes=[*reply.for_text.notes, note]))
    noted: RecordedReply = replace(reply, notes=[*reply.notes, note])
    return noted

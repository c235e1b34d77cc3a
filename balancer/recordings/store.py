"""Async access to stored recordings. The database thread and connection open only when a call names a recording."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django.db import Error

from balancer.core.callers import Caller
from balancer.core.errors import ErrorCode, SearchError
from balancer.recordings import replies, rows
from balancer.recordings.calls import RecordableCall, RecordingEntry
from balancer.recordings.lookup import RecordingLookup
from balancer.recordings.misses import not_recorded
from balancer.recordings.replies import RecordedReply
from balancer.storage.database import DatabaseThread

T = TypeVar("T")

_TIMEOUT = 20.0


class RecordingStore:
    """Finds and records replies. Raises SearchError while the database is unavailable."""

    def __init__(self) -> None:
        self._database: DatabaseThread | None = None

    async def find(self, client: str, name: str, lookup: RecordingLookup, *, replay: bool) -> RecordedReply | None:
        """The recorded reply, or None if there is none. With `replay`, a miss raises SearchError instead."""
        return await self._run(partial(_find, client, name, lookup, replay))

    async def check_room(self, client: str, name: str) -> None:
        """Raises SearchError if the recording can take no more."""
        if exceeded := await self._run(partial(rows.limit_exceeded, client, name, 1, 1)):
            raise _full(name, exceeded)

    async def keep(
        self, caller: Caller, name: str, call: RecordableCall, reply: RecordedReply, now: float
    ) -> RecordedReply | None:
        """Records the reply. If the same call was recorded meanwhile with another reply, gives that one."""
        try:
            return await self._run(partial(_keep, caller, name, call, reply, now))
        except rows.Full as full:
            raise _full(name, str(full)) from None

    async def close(self) -> None:
        if self._database:
            await self._database.close(1.0)

    async def _run(self, work: Callable[[], T]) -> T:
        self._database = self._database or DatabaseThread("recordings")
        try:
            async with asyncio.timeout(_TIMEOUT):
                try:
                    return await self._database.run(work)
                except Error:  # the connection may have died while it was idle
                    return await self._database.run(work)
        except (Error, TimeoutError):
            message = "Recordings cannot be used while the database is unavailable."
            raise SearchError(503, ErrorCode.RECORDINGS_UNAVAILABLE, message, retry_after=2) from None


def _find(client: str, name: str, lookup: RecordingLookup, replay: bool) -> RecordedReply | None:
    recorded = rows.calls_of(client, name)
    if entry := lookup.best_match(rows.entries(recorded.filter(key__in=lookup.keys)), replay=replay):
        return replies.load(entry.call.operation, entry.reply)
    if replay:
        raise not_recorded(lookup.call, rows.calls(recorded), f'"{name}" of client {client}')
    return None


def _keep(caller: Caller, name: str, call: RecordableCall, reply: RecordedReply, now: float) -> RecordedReply | None:
    entry = RecordingEntry(call, replies.dump(reply))
    held = rows.add(caller.client.name, name, entry, caller.end_user, now)
    return None if held.reply == entry.reply else replies.load(call.operation, held.reply)


def _full(name: str, limit: str) -> SearchError:
    return SearchError(409, ErrorCode.RECORDING_FULL, f'There is no room in the recording "{name}": {limit}.')

"""Async access to stored recordings. The database thread and connection open only when a call names a recording."""

from balancer.core.callers import Caller
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import RecordedCall
from balancer.recordings import replies, rows
from balancer.recordings.calls import RecordableCall, RecordingEntry
from balancer.recordings.lookup import RecordingLookup, not_recorded
from balancer.recordings.replies import RecordedReply
from balancer.storage.database import OnDemandDatabase


class RecordingStore(OnDemandDatabase):
    """Finds and records replies. Raises SearchError while the database is unavailable."""

    def __init__(self) -> None:
        super().__init__("Recordings", ErrorCode.RECORDINGS_UNAVAILABLE, timeout=20)

    async def find(self, client: str, name: str, lookup: RecordingLookup, *, replay: bool) -> RecordedReply | None:
        """The recorded reply, or None if there is none. With `replay`, a miss raises SearchError instead."""
        return await self.run(_find, client, name, lookup, replay)

    async def check_room(self, client: str, name: str) -> None:
        """Raises SearchError if the recording can take no more."""
        if exceeded := await self.run(rows.limit_exceeded, client, name, 1, 1):
            raise _full(name, exceeded)

    async def keep(
        self, caller: Caller, name: str, call: RecordableCall, reply: RecordedReply, now: float
    ) -> RecordedReply | None:
        """Records the reply. If the same call was recorded meanwhile with another reply, gives that one."""
        try:
            return await self.run(_keep, caller, name, call, reply, now)
        except rows.Full as full:
            raise _full(name, str(full)) from None


def _find(client: str, name: str, lookup: RecordingLookup, replay: bool) -> RecordedReply | None:
    recorded = RecordedCall.objects.filter(recording__client=client, recording__name=name)
    if entry := lookup.best_match(rows.entries(recorded.filter(key__in=lookup.keys)), replay=replay):
        return replies.load(entry.call.operation, entry.reply)
    if replay:
        raise not_recorded(lookup.call, map(rows.call_of, recorded.defer("reply")), f'"{name}" of client {client}')
    return None


def _keep(caller: Caller, name: str, call: RecordableCall, reply: RecordedReply, now: float) -> RecordedReply | None:
    entry = RecordingEntry(call, replies.dump(reply))
    held = rows.add(caller.client.name, name, entry, caller.end_user, now)
    return None if held.reply == entry.reply else replies.load(call.operation, held.reply)


def _full(name: str, limit: str) -> SearchError:
    return SearchError(409, ErrorCode.RECORDING_FULL, f'There is no room in the recording "{name}": {limit}.')

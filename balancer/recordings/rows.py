"""Recordings in the database. Every function here blocks."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import orjson
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from balancer.models import RecordedCall, Recording
from balancer.models.client import CONSOLE
from balancer.models.owners import Kind, Owners
from balancer.models.search_log import MAX_NAME_CHARS
from balancer.recordings import limits
from balancer.recordings.calls import RecordableCall, RecordingEntry, canonical
from balancer.recordings.file import line_of
from pagetext.characters import one_line


class Full(Exception):
    """Adding the calls would exceed a limit on recordings. The message names the limit."""


def entries(rows: QuerySet[RecordedCall]) -> list[RecordingEntry]:
    return [RecordingEntry(call_of(row), row.reply.encode()) for row in rows]


def call_of(row: RecordedCall) -> RecordableCall:
    return RecordableCall(row.operation, orjson.loads(row.request), orjson.loads(row.defaults), row.rules)


def limit_exceeded(client: str, name: str, more_calls: int, more_bytes: int) -> str:
    """A message naming the limit that adding this much would exceed, or "" if it would exceed none."""
    owned = Recording.objects.filter(client=client)
    row = owned.filter(name=name).first() or Recording()
    others = owned.exclude(name=name).aggregate(count=Count("pk"), size=Sum("size", default=0))
    size = row.size + more_bytes
    return limits.recording_limit_exceeded(row.call_count + more_calls, size) or limits.client_limit_exceeded(
        others["count"] + 1, others["size"] + size
    )


@transaction.atomic
def add(client: str, name: str, entry: RecordingEntry, end_user: str, now: float) -> RecordingEntry:
    """Adds a call unless it is already recorded, and returns the stored entry. Raises Full if over a limit."""
    recording, call = _locked(client, name), entry.call
    if held := entries(recording.calls.filter(key=call.key, variant=call.variant)):
        return held[0]
    _insert(recording, [entry], one_line(end_user)[:MAX_NAME_CHARS], now)
    return entry


@transaction.atomic
def merge(client: str, name: str, given: Sequence[RecordingEntry], now: float) -> tuple[Recording, int]:
    """Adds all the calls, or raises Full and adds none. Returns the recording and the number of calls replaced."""
    recording, identities = _locked(client, name), {(each.call.key, each.call.variant) for each in given}
    held = recording.calls.values_list("pk", "key", "variant")
    replaced = [pk for pk, key, variant in held if (key, variant) in identities]
    recording.calls.filter(pk__in=replaced).delete()
    _recount(recording)
    _insert(recording, given, "", now)
    return recording, len(replaced)


def to_erase(*, client: str = "", end_user: str = "", before: datetime | None = None) -> QuerySet[RecordedCall]:
    """The recorded calls that match every filter given."""
    rows = RecordedCall.objects.filter(created_at__lt=before) if before else RecordedCall.objects.all()
    name, user = (one_line(given)[:MAX_NAME_CHARS] for given in (client, end_user))
    if (client and not name) or (end_user and not user):  # a blank name must not match all
        return rows.none()
    if client:
        rows = rows.filter(recording__client=name)
    if end_user:
        rows = rows.filter(_of_user(user))
    return rows


def _of_user(label: str) -> Q:
    """A user's own calls, those from the admin under an earlier name, and other clients' calls with this end user."""
    users = Owners(Kind.USER)
    if not (person := users.by_label.get(label)):
        return Q(end_user=label)
    unshared_names = [name for name in users.names_of(person) if users.namesakes(name) == [label]]
    return (
        Q(recording__client=f"person:{person}")
        | Q(recording__client=CONSOLE, end_user__in=unshared_names)
        | (Q(end_user=label) & ~Q(recording__client__startswith="person:"))
    )


def delete_calls(rows: QuerySet[RecordedCall]) -> Iterable[int]:
    """Deletes the calls, and any recording that is left empty. Yields the number deleted from each recording."""
    for pk in set(rows.values_list("recording_id", flat=True).distinct()):
        with transaction.atomic():
            if not (recording := Recording.objects.select_for_update().filter(pk=pk).first()):
                continue
            deleted, _ = rows.filter(recording=recording).delete()
            _recount(recording)
            if not recording.call_count:
                recording.delete()
        yield deleted


def _locked(client: str, name: str) -> Recording:
    return Recording.objects.select_for_update().get_or_create(client=client, name=name)[0]


def _insert(recording: Recording, given: Sequence[RecordingEntry], end_user: str, now: float) -> None:
    moment = datetime.fromtimestamp(now, UTC)
    rows = [
        RecordedCall(
            recording=recording,
            key=each.call.key,
            variant=each.call.variant,
            created_at=moment,
            end_user=end_user,
            size=len(line_of(each)),
            operation=each.call.operation,
            request=canonical(each.call.request).decode(),
            defaults=canonical(each.call.defaults).decode(),
            rules=each.call.rules,
            reply=each.reply.decode(),
        )
        for each in given
    ]
    size = sum(row.size for row in rows)
    if exceeded := limit_exceeded(recording.client, recording.name, len(rows), size):
        raise Full(exceeded)
    RecordedCall.objects.bulk_create(rows, batch_size=90)
    recording.call_count, recording.size = recording.call_count + len(rows), recording.size + size
    recording.changed_at = moment
    recording.save()


def _recount(recording: Recording) -> None:
    totals = recording.calls.aggregate(count=Count("pk"), bytes=Sum("size", default=0))
    recording.call_count, recording.size = totals["count"], totals["bytes"]
    recording.save()

"""Exporting, importing and deleting a recording. Each leaves an entry in the history."""

import time
from collections.abc import Sequence

from django.db import transaction
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from balancer.backoffice.history import record_event
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.request import RecordingChoice, parse
from balancer.models import AuditSettings, Client, Recording
from balancer.models.client import TOKENLESS
from balancer.recordings import rows
from balancer.recordings.calls import RecordingEntry
from balancer.recordings.file import as_file
from balancer.recordings.limits import NOT_ALLOWED

MEDIA_TYPE = "application/x-ndjson"


def export_recording(recording: Recording) -> bytes:
    entries = rows.entries(recording.calls.all())
    record_event("export", recording, recorded_calls=len(entries))
    return as_file(entries)


def download(recording: Recording) -> HttpResponse:
    file_name = f"{slugify(recording.name, allow_unicode=True) or 'recording'}.jsonl"
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(export_recording(recording), MEDIA_TYPE, headers=headers)


@transaction.atomic
def import_recording(client: str, name: str, entries: Sequence[RecordingEntry]) -> tuple[Recording, int]:
    """Adds a file's calls to a recording, creating it if needed. Raises SearchError if the import is refused.

    Returns the recording and the number of existing calls that were replaced.
    """
    if not (valid_name := parse(RecordingChoice, {"recording": name}).request.recording):
        raise SearchError.bad_input("recording", "needs a name")
    if client not in TOKENLESS and not Client.objects.filter(name=client).exists():
        raise SearchError.bad_input("client", f"there is no client {client[:64]!r}")
    if not AuditSettings.load().permits_recordings:
        raise SearchError(403, ErrorCode.FORBIDDEN, NOT_ALLOWED)
    try:
        recording, replaced = rows.merge(client, valid_name, entries, time.time())
    except rows.Full as full:
        raise SearchError(409, ErrorCode.RECORDING_FULL, f"Nothing was imported: {full}.") from None
    record_event("import", recording, recorded_calls=len(entries))
    return recording, replaced


@transaction.atomic
def delete_recording(recording: Recording) -> None:
    record_event("delete", recording, recorded_calls=recording.call_count)
    recording.delete()

"""The scheduled job that sends new events to each sink. A sink's cursor advances only once they are accepted."""

import threading
import time
from datetime import timedelta

import structlog
from django.db import transaction
from django.utils import timezone

from balancer.backoffice.jobs.isolation import isolated
from balancer.backoffice.jobs.timing import is_due
from balancer.backoffice.sealing.chain import ROWS_A_SEAL
from balancer.backoffice.sinks.events import events_of
from balancer.backoffice.sinks.lag import BEHIND_AFTER, lag_of, wait_after
from balancer.backoffice.sinks.sending import NotDelivered, send
from balancer.models import Alert, Seal, Sink, SinkCursor

_SECONDS_A_SINK = 10
_CLAIM = timedelta(seconds=30)  # after this, another worker takes over from one that died
_SEALS_A_BATCH = 200

_running = threading.Lock()

log = structlog.get_logger(__name__)


def send_events() -> None:
    if not _running.acquire(blocking=False):  # slow sinks must not take every thread of the worker
        return
    try:
        for sink in Sink.objects.filter(enabled=True):
            with isolated(f"sink {sink}"):
                cursor, _created = SinkCursor.objects.get_or_create(sink=sink)
                _catch_up(sink, cursor)
                _alert(sink, cursor)
    finally:
        _running.release()


def _catch_up(sink: Sink, cursor: SinkCursor) -> None:
    deadline, row = time.monotonic() + _SECONDS_A_SINK, SinkCursor.objects.filter(sink=sink)
    while time.monotonic() < deadline and (seals := _seals_after(cursor.seal)):
        # Setting `next_try_at` also claims the batch: the conditional update succeeds for only one worker.
        unclaimed = row.filter(is_due("next_try_at", longest_wait=_CLAIM), seal=cursor.seal)
        if not unclaimed.update(next_try_at=timezone.now() + _CLAIM):
            return
        try:
            send(sink, list(events_of(seals)))
        except Exception as error:  # whatever the cause, the admin and the alert must name it
            cursor.error = str(error) if isinstance(error, NotDelivered) else type(error).__name__
            if not cursor.failures:
                log.warning(
                    "A sink did not take its events, and will be tried again", sink=sink.name, cause=cursor.error
                )
            wait = wait_after(cursor.failures + 1)
            row.update(failures=cursor.failures + 1, error=cursor.error, next_try_at=timezone.now() + wait)
            return
        cursor.seal, cursor.failures, cursor.error = seals[-1].number, 0, ""
        row.filter(seal__lt=cursor.seal).update(seal=cursor.seal, failures=0, error="", next_try_at=timezone.now())


def _seals_after(number: int) -> list[Seal]:
    seals = list(Seal.objects.filter(number__gt=number).order_by("number")[:_SEALS_A_BATCH])
    return seals[:1] + [seal for seal in seals[1:] if seal.last - seals[0].first < ROWS_A_SEAL]


def _alert(sink: Sink, cursor: SinkCursor) -> None:
    if (is_behind := lag_of(sink) > BEHIND_AFTER) == cursor.alerted:
        return
    with transaction.atomic():
        if SinkCursor.objects.filter(sink=sink, alerted=not is_behind).update(alerted=is_behind):
            event = Alert.Event.SINK_BEHIND if is_behind else Alert.Event.SINK_BACK
            Alert.objects.create(event=event, subject=sink.name, detail=cursor.error if is_behind else "")

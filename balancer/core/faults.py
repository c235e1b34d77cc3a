"""Tracks the current faults of this process or its machine, for /status, the monitor, metrics and the dashboard.

Code that detects a fault reports it, and clears it when it ends. Both calls are thread-safe and may be repeated: the
log gets one line when a fault starts and one when it ends.
"""

import math
import threading
import time
from enum import StrEnum
from typing import NamedTuple

import structlog
from django.utils.translation import gettext_noop

from balancer.core import metrics
from pagetext.characters import one_line

_MAX_DETAIL_CHARS = 4000

log = structlog.get_logger(__name__)


class Kind(StrEnum):
    DISK_FULL = "disk_full"
    """The data folder's disk has under 1 MiB free. On SQLite, searches get 503 once they cannot be audited, and checks
    wait. It ends within seconds of space being freed."""
    OUT_OF_FILES = "out_of_files"
    """No file descriptor was left, so a call that needs a new connection gets 503. Raise the hard limit, `ulimit -Hn`.
    It ends 30 s after the last such call."""
    LOG_STALLED = "log_stalled"
    """Standard error is not read, or cannot be written. Searches go on, and log lines are dropped until a write
    succeeds."""
    CHECKS_LATE = "checks_late"
    """The scheduled checks have run before, but not for a minute. Credit figures and alerts wait."""
    ROWS_NOT_LOADED = "rows_not_loaded"
    """The stored settings that the detail names cannot be used. The rest are in use. Correct or delete them."""
    NO_PRICE = "no_price"
    """A keyed provider has no price, so calls under a budget pass it over. Set its `price`, to 0 if it is free."""
    SPOOL_SET_ASIDE = "spool_set_aside"
    """The database rejected some spooled audit rows. They are in `spool/*.damaged`, as JSON. Correct each file and
    rename it to `.json`, or delete it."""
    REDIS_REFUSES = "redis_refuses"
    """Redis answers, but refuses a command, as when its memory is full. Each process does without that command. It ends
    30 s after the last refusal."""
    FILE_REFUSED = "file_refused"
    """A changed settings file could not be imported; the detail names the line. The last good settings are in use."""
    FILE_MISTAKES = "file_mistakes"
    """The settings file has mistakes that an earlier release accepted. The rest of it is in use."""


# The admin translates these.
_TITLES = {
    Kind.DISK_FULL: gettext_noop("The disk is full"),
    Kind.OUT_OF_FILES: gettext_noop("Bowen has run out of file descriptors"),
    Kind.LOG_STALLED: gettext_noop("Log lines are being dropped"),
    Kind.CHECKS_LATE: gettext_noop("Checks are late"),
    Kind.ROWS_NOT_LOADED: gettext_noop("Some stored settings cannot be loaded"),
    Kind.NO_PRICE: gettext_noop("A provider needs a price"),
    Kind.SPOOL_SET_ASIDE: gettext_noop("Some audit rows could not be stored"),
    Kind.REDIS_REFUSES: gettext_noop("Redis refuses some commands"),
    Kind.FILE_REFUSED: gettext_noop("The settings file was refused"),
    Kind.FILE_MISTAKES: gettext_noop("The settings file has mistakes"),
}


class NodeFault(NamedTuple):
    kind: Kind
    detail: str
    since: float  # Unix time
    expires: float  # by time.monotonic

    @property
    def title(self) -> str:
        return _TITLES[self.kind]


_faults: dict[Kind, NodeFault] = {}
_lock = threading.Lock()


def report(kind: Kind, detail: str = "", *, lasts: float = math.inf) -> None:
    """Starts a fault, or replaces its detail. Anyone who may search sees the detail, so it must hold no key or query.

    `lasts` is for a fault whose end cannot be detected: it expires that many seconds after its last report.
    """
    detail = _shortened(one_line(detail))
    with _lock:
        before = _faults.get(kind)
        _faults[kind] = NodeFault(kind, detail, before.since if before else time.time(), time.monotonic() + lasts)
    if not before:
        metrics.FAULT.labels(kind).set(1)
        log.error(_TITLES[kind], fault=kind.value, detail=detail)


def report_if(is_present: bool, kind: Kind, detail: str = "") -> None:
    """Reports the fault while it is present, and otherwise clears it."""
    if is_present:
        report(kind, detail)
    else:
        clear(kind)


def _shortened(detail: str) -> str:
    """Cuts a long detail after a whole sentence, if it has one, and marks the cut."""
    if len(detail) <= _MAX_DETAIL_CHARS:
        return detail
    start = detail[:_MAX_DETAIL_CHARS]
    sentences, stop, _ = start.rpartition(". ")
    return f"{sentences}. ..." if stop else f"{start}..."


def clear(kind: Kind) -> None:
    with _lock:
        ended = _faults.pop(kind, None)
    if ended:
        metrics.FAULT.labels(kind).set(0)
        log.warning("A fault has ended", fault=kind.value, seconds=round(time.time() - ended.since))


def current() -> list[NodeFault]:
    """Returns the active faults, oldest first, after clearing those that have expired."""
    for fault in list(_faults.values()):
        if fault.expires <= time.monotonic():
            clear(fault.kind)
    return list(_faults.values())

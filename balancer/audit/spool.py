"""Where audit rows wait while the database is unavailable. Any process that shares the folder may replay them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import orjson
from django.db import DataError, IntegrityError

from balancer.audit.erased import with_erasures
from balancer.audit.rows import Row, store_rows
from balancer.core import faults

_FILES_A_REPLAY = 500
_SET_ASIDE = ".damaged"
# Errors that a row's values cause, in the database or on the way to it.
_REJECTIONS = (DataError, IntegrityError, ValueError, TypeError, AttributeError, OverflowError)


def spool_rows(folder: Path, rows: Sequence[Row]) -> None:
    """Writes a group of rows as one file."""
    folder.mkdir(mode=0o700, exist_ok=True)
    _write(folder / f"{rows[0].id}.json", rows)


def _write(path: Path, rows: Sequence[Row]) -> None:
    """Writes a temporary file and renames it, so that a replay never reads a partly written file."""
    draft = path.with_suffix(".draft")
    try:
        with draft.open("wb") as file:
            file.write(orjson.dumps([row._asdict() for row in rows]))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replay(folder: Path) -> bool:
    """Stores some of the spooled rows, and sets aside any that cannot be stored. True if more are waiting."""
    files = sorted(folder.glob("*.json"))
    rows: list[Row] = []
    for file in files[:_FILES_A_REPLAY]:
        try:
            rows += [Row(**fields) for fields in orjson.loads(file.read_bytes())]
        except FileNotFoundError:  # another process got there first
            continue
        except (ValueError, TypeError):
            file.replace(file.with_suffix(_SET_ASIDE))
    if rejected := _store_all_but_rejected(with_erasures(rows)):
        _write(folder / f"{files[0].stem}-rejected{_SET_ASIDE}", rejected)
    for file in files[:_FILES_A_REPLAY]:
        file.unlink(missing_ok=True)
    if names := sorted(file.name for file in folder.glob(f"*{_SET_ASIDE}")):
        faults.report(faults.Kind.SPOOL_SET_ASIDE, ", ".join(names))
    else:
        faults.clear(faults.Kind.SPOOL_SET_ASIDE)
    return len(files) > _FILES_A_REPLAY


def erase_from_set_aside(folder: Path) -> None:
    """Applies erasures to the rows that were set aside, in each file that can still be read as rows."""
    for file in folder.glob(f"*{_SET_ASIDE}"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            rows = [Row(**fields) for fields in orjson.loads(file.read_bytes())]
            if (left := with_erasures(rows)) != rows:
                _write(file, left)


def _store_all_but_rejected(rows: Sequence[Row]) -> list[Row]:
    """Stores the rows, and returns those that the database rejects, found by bisection. Other errors propagate."""
    try:
        if rows:
            store_rows(rows)
    except _REJECTIONS:
        if len(rows) == 1:
            return list(rows)
        half = len(rows) // 2
        return _store_all_but_rejected(rows[:half]) + _store_all_but_rejected(rows[half:])
    return []

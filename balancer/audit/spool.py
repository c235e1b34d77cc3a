"""Where audit rows wait while the database is unavailable. Any process that shares the folder may replay them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import orjson
from django.db import DataError, IntegrityError

from balancer.audit.privacy import hashed
from balancer.audit.rows import Row, store_rows
from balancer.core import faults
from balancer.models import Change
from balancer.models.owners import Kind, Owners
from providers.models import Vault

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
    if rejected := _store_all_but_rejected(_with_erasures(rows)):
        _write(folder / f"{files[0].stem}-rejected{_SET_ASIDE}", rejected)
    for file in files[:_FILES_A_REPLAY]:
        file.unlink(missing_ok=True)
    set_aside = sorted(file.name for file in folder.glob(f"*{_SET_ASIDE}"))
    faults.report_if(bool(set_aside), faults.Kind.SPOOL_SET_ASIDE, ", ".join(set_aside))
    return len(files) > _FILES_A_REPLAY


def erase_from_set_aside(folder: Path) -> None:
    """Applies erasures to the rows that were set aside, in each file that can still be read as rows."""
    for file in folder.glob(f"*{_SET_ASIDE}"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            rows = [Row(**fields) for fields in orjson.loads(file.read_bytes())]
            if (left := _with_erasures(rows)) != rows:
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


def _with_erasures(rows: Sequence[Row]) -> list[Row]:
    """The rows, emptied where an erasure covers them that could not reach the spool. Figures and usage stay right."""
    receipts = Change.objects.filter(additional_data__event="erase").values_list("timestamp", "additional_data")
    erasures = [(moment, data["facts"]) for moment, data in receipts] if rows else []
    pepper, owners = cache(Vault.pepper), cache(Owners)

    def covers(row: Row, moment: datetime, filters: Mapping[str, str]) -> bool:
        if row.created_at > moment.timestamp():
            return False
        if "client" in filters and filters["client"] not in _found_by(row, row.client, owners(Kind.CLIENT, moment)):
            return False
        if "end_user" in filters:
            texts = _found_by(row, row.end_user, owners(Kind.USER, moment))
            if filters["end_user"] not in [hashed(text, pepper()) for text in texts]:
                return False
        return "until" not in filters or row.created_at < datetime.fromisoformat(filters["until"]).timestamp()

    def is_erased(row: Row) -> bool:
        with suppress(TypeError, AttributeError, ValueError, OverflowError):  # a damaged row matches nothing
            return any(covers(row, *each) for each in erasures)
        return False

    return [_emptied(row) if is_erased(row) else row for row in rows]


def _found_by(row: Row, name: str, owners: Owners) -> list[str]:
    """The filters that match this name of the row: its owner's label, and the name unless that is another's label."""
    label = owners.label_in_row(name, row.owners, datetime.fromtimestamp(row.created_at, UTC), row.client)
    return [label] if name in owners.by_label else [label, name]


def _emptied(row: Row) -> Row:
    return row._replace(end_user="", run="", address="", query="", options="{}", error="", attempts="[]", urls="[]")

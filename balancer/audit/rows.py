"""Audit rows on their way to the database, as plain values that a spool file can hold too."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection, transaction

from balancer.limits.usage_rows import CallCharges, store_charges
from balancer.models import SearchLog
from balancer.storage.database import insert_rows


class Row(NamedTuple):
    id: str
    created_at: float
    client: str
    end_user: str
    run: str
    address: str
    door: str
    operation: str
    query: str
    options: str  # JSON text, as are `attempts` and `urls`
    outcome: str
    error: str
    provider: str = ""
    called: str = ""
    cached: bool = False
    result_count: int = 0
    latency_ms: int = 0
    cost: float = 0
    saved: float = 0
    attempts: str = "[]"
    urls: str = "[]"
    owners: str | None = None
    charges: CallCharges | None = None  # what the call used, of quotas, counts and budgets


_STORED = Row._fields[:-1]
COLUMNS = _STORED[:-1]  # those that the API, exports and sinks give


def new_id(now: float) -> str:
    """A version 7 UUID. Ids that grow with time keep inserts at one end of the index."""
    time, noise = f"{int(now * 1000):012x}", os.urandom(9).hex()
    return f"{time[:8]}-{time[8:]}-7{noise[:3]}-8{noise[3:6]}-{noise[6:]}"


def store_rows(rows: Sequence[Row]) -> None:
    """Inserts the rows with their charges. One that is there already is skipped, so a spool can be replayed twice."""
    with transaction.atomic():
        inserted = _insert(rows)
        if inserted == len(rows):
            store_charges(row.charges for row in rows if row.charges)
        if inserted in (0, len(rows)):
            return
        transaction.set_rollback(True)  # only some are new, and the count does not say which
    store_rows(rows[: len(rows) // 2])
    store_rows(rows[len(rows) // 2 :])


def _insert(rows: Sequence[Row]) -> int:
    stamp = connection.ops.adapt_datetimefield_value
    values = [
        (row.id.replace("-", ""), stamp(datetime.fromtimestamp(row.created_at, UTC)), *row[2 : len(_STORED)])
        for row in rows
    ]
    return insert_rows(SearchLog, _STORED, values, "DO NOTHING")

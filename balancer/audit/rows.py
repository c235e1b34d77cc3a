"""Audit rows on their way to the database, as plain values that a spool file can hold too."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection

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
    provider: str
    called: str
    cached: bool
    result_count: int
    latency_ms: int
    cost: float
    saved: float
    attempts: str
    urls: str


def new_id(now: float) -> str:
    """A version 7 UUID. Ids that grow with time keep inserts at one end of the index."""
    time, noise = f"{int(now * 1000):012x}", os.urandom(9).hex()
    return f"{time[:8]}-{time[8:]}-7{noise[:3]}-8{noise[3:6]}-{noise[6:]}"


def store_rows(rows: Sequence[Row]) -> None:
    """Inserts the rows. One that is already there is skipped, so a spool file can be replayed twice."""
    stamp = connection.ops.adapt_datetimefield_value
    values = [(row.id.replace("-", ""), stamp(datetime.fromtimestamp(row.created_at, UTC)), *row[2:]) for row in rows]
    insert_rows(SearchLog, Row._fields, values, "DO NOTHING")

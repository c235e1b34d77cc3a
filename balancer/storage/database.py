"""Database access from the event loop: each DatabaseThread has one thread and one connection."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, connection, models

T = TypeVar("T")

_ROWS_A_STATEMENT = 500


class DatabaseThread:
    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(1, f"bowen-{name}")

    def run(self, work: Callable[..., T], *args: Any) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._executor, _reconnecting, work, *args)

    async def close(self, timeout: float) -> None:
        await asyncio.wait([self.run(lambda: connection.close())], timeout=timeout)
        self._executor.shutdown(wait=False, cancel_futures=True)


def _reconnecting(work: Callable[..., T], *args: Any) -> T:
    try:
        return work(*args)
    except Error:
        # Close the connection so that the next call reconnects. Not for SQLite: it has no server to lose, and on a
        # full disk it cannot be reopened once its last connection closes.
        if connection.vendor != "sqlite":
            connection.close()
        raise


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], on_conflict: str
) -> int:
    """Inserts rows in bulk, at a tenth of the ORM's cost, and returns how many it wrote."""
    table, written = model._meta.db_table, 0
    names = ", ".join(f'"{column}"' for column in columns)
    slots = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            batch = rows[start : start + _ROWS_A_STATEMENT]
            cursor.execute(
                f"INSERT INTO {table} ({names}) VALUES {', '.join([slots] * len(batch))} ON CONFLICT {on_conflict}",
                [value for row in batch for value in row],
            )
            written += cursor.rowcount
    return written

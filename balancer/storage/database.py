"""Database access from the event loop: each DatabaseThread has one thread and one connection."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, connection, models

from balancer.core.errors import ErrorCode, SearchError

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


class OnDemandDatabase:
    """A DatabaseThread for a feature that few calls use. Its thread and connection open with the first of them."""

    def __init__(self, subject: str, code: ErrorCode, timeout: float) -> None:
        self._subject, self._code, self._timeout = subject, code, timeout
        self._database: DatabaseThread | None = None

    async def run(self, work: Callable[..., T], *args: Any) -> T:
        """Raises SearchError, with this feature's code, while the database is unavailable."""
        self._database = self._database or DatabaseThread(self._subject.lower())
        try:
            async with asyncio.timeout(self._timeout):
                try:
                    return await self._database.run(work, *args)
                except Error:  # the connection may have died while it was idle
                    return await self._database.run(work, *args)
        except (Error, TimeoutError):
            message = f"{self._subject} cannot be used while the database is unavailable."
            raise SearchError(503, self._code, message, retry_after=2) from None

    async def close(self) -> None:
        if self._database:
            await self._database.close(1.0)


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

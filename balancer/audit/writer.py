"""Commits audit rows in groups. A reply waits until its row is in the database or the spool."""

import asyncio
from pathlib import Path

import structlog
from django.db import Error, connection

from balancer.audit.rows import Row, store_rows
from balancer.audit.spool import replay, spool_rows
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import SearchLog
from balancer.storage.database import DatabaseThread

_DATABASE_TIMEOUT = 1.0
_BATCH_DELAY = 0.01
_ENOUGH_ROWS = 16  # a commit costs as much CPU as thirty rows in it

log = structlog.get_logger(__name__)


class AuditWriter:
    def __init__(self, spool: Path) -> None:
        self._spool = spool
        self._database = DatabaseThread("audit")
        self._waiting: list[tuple[Row, asyncio.Future[bool]]] = []
        self._unwritten: list[Row] = []
        self._writing: asyncio.Task[None] | None = None
        self.spooling = False
        self.broken = ""  # why rows can be neither stored nor spooled

    async def connect(self) -> None:
        """Opens the database connection early, since no file descriptor might be free when the first row arrives."""
        await self._database.run(_connect)

    def write(self, row: Row) -> "asyncio.Future[bool]":
        """Queues the row. Resolves to False if it can be neither stored nor spooled; it is then retried from memory."""
        kept: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((row, kept))
        if self._writing is None:
            self._writing = asyncio.create_task(self._drain())
        return kept

    def refusal(self) -> SearchError:
        message = f"Searches are refused because they cannot be recorded: {self.broken}."
        return SearchError(503, ErrorCode.AUDIT_UNAVAILABLE, message, retry_after=5)

    async def replay_spool(self) -> None:
        """Replay the spool, and go back to the database once it takes writes."""
        if self._unwritten:
            rows, self._unwritten = self._unwritten, []
            await self._keep(rows)
        try:
            if self.spooling:
                await self._database.run(_try_writing)
                self.spooling = False
                log.info("The database takes audit rows again")
            while await self._database.run(replay, self._spool):
                pass
        except (Error, OSError):
            return

    async def close(self) -> None:
        if self._writing:
            await self._writing
        if self._unwritten and not await self._keep(self._unwritten[:]):
            log.error("Audit rows of refused searches are lost", cause=self.broken)
        await self._database.close(_DATABASE_TIMEOUT)

    async def _drain(self) -> None:
        try:
            while self._waiting:
                group, self._waiting = self._waiting, []
                kept = await self._keep([row for row, _ in group])
                for _, future in group:
                    if not future.done():
                        future.set_result(kept)
                is_loaded = len(group) > 1 or self._waiting
                if is_loaded and len(self._waiting) < _ENOUGH_ROWS:  # fewer and larger commits cost less
                    await asyncio.sleep(_BATCH_DELAY)
        finally:
            self._writing = None

    async def _keep(self, rows: list[Row]) -> bool:
        if self.spooling or not await self._store(rows):
            try:
                await asyncio.to_thread(spool_rows, self._spool, rows)
            except OSError as error:
                if not self.broken:
                    log.error("Audit rows can be neither stored nor spooled", cause=error.strerror)
                self.broken = f"the database is unavailable and the spool folder cannot be written ({error.strerror})"
                self._unwritten += rows
                return False
        if not self._unwritten:
            self.broken = ""
        return True

    async def _store(self, rows: list[Row]) -> bool:
        try:
            async with asyncio.timeout(_DATABASE_TIMEOUT):
                await self._database.run(store_rows, rows)
        except Exception as error:  # whatever the cause, the rows must go somewhere
            log.warning("The database is unavailable; audit rows are spooled", cause=type(error).__name__)
            self.spooling = True
            return False
        return True


def _connect() -> None:
    SearchLog.objects.exists()
    if connection.vendor == "sqlite":
        # A large insert would open a temporary file, which fails when the process has no file descriptor left.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA temp_store=MEMORY")


def _try_writing() -> None:
    """Tests the database with a write that changes nothing, since a locked or read-only one still answers reads."""
    with connection.cursor() as cursor:
        cursor.execute("UPDATE bowen_balancer_revision SET number = number WHERE topic = ''")

"""Quotas, counts and budgets.

Under a limit, a process reserves ("draws") a small block of quota from the `Usage` row before spending, so a crash can
waste a block but never overspend. Without a limit, use is only added up, and stored every few seconds.
"""

import asyncio
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from balancer.limits.periods import Period
from balancer.models import Usage
from balancer.models.usage import MICRO
from balancer.storage.database import DatabaseThread, insert_rows

_BLOCKS_A_LIMIT = 50
_DRAW_TIMEOUT = 1.0
_IDLE_SECONDS = 3.0  # an unspent block is returned after this long idle, for other processes to use
_FORGET_SECONDS = 600.0
_MANY_ACCOUNTS = 10_000

_Name = tuple[str, str]


class Meter(NamedTuple):
    scope: str
    period: Period
    limit: float | None
    offline_share: float = 0.25  # the share of the last known remainder that may be spent while the database is down


@dataclass(slots=True)
class _Account:
    drawn: int = 0  # by all processes, when last read
    held: int = 0  # drawn by this process and unspent; negative if it has spent more than it drew
    unsaved: int = 0
    offline: int = 0  # spent without being drawn, since the database became unavailable
    limit: float | None = None  # the limit in force when `held` was drawn
    touched: float = -math.inf
    exhausted_until: float = -math.inf
    drawing: "asyncio.Future[None] | None" = None


class Ledger:
    def __init__(self, database: DatabaseThread, clock: Callable[[], float]) -> None:
        self._database = database
        self._clock = clock
        self._accounts: dict[_Name, _Account] = {}
        self._unavailable = False
        self._reading = asyncio.Lock()

    def used(self, meter: Meter) -> float:
        """How much is used, as far as this process knows. Blocks that other processes hold count as used."""
        account = self._accounts.get((meter.scope, meter.period.name))
        return (account.drawn - account.held) / MICRO if account else 0.0

    async def totals(self, meters: Sequence[Meter]) -> list[float]:
        """Each meter's stored usage plus this process's unsaved usage. It reads the database."""
        async with self._reading:  # one read at a time, so that draws never queue behind many of them
            stored = await self._database.run(stored_use, meters)
        accounts = (self._accounts.get((meter.scope, meter.period.name)) for meter in meters)
        return [used + (own.unsaved / MICRO if own else 0) for used, own in zip(stored, accounts, strict=True)]

    async def take(self, meter: Meter, amount: float) -> bool:
        """Spends `amount` and returns True, or returns False if that would exceed the limit."""
        account, units = self._account(meter), round(amount * MICRO)
        if meter.limit is not None and units:
            limit = round(meter.limit * MICRO)
            while account.held < units or account.limit != meter.limit:
                if self._unavailable:
                    lacking = max(0, units - max(0, account.held))
                    was_left = limit - (account.drawn - account.held) + account.offline
                    if account.offline + lacking > was_left * meter.offline_share:
                        return False
                    account.offline += lacking
                    break
                if self._clock() < account.exhausted_until and account.drawn - account.held + units > limit:
                    return False
                await self._draw(meter, account, units)
        account.held -= units
        account.unsaved += units
        return True

    def give_back(self, meter: Meter, amount: float) -> None:
        """Undo part of a `take`. A negative amount adds what a provider charged beyond the estimate."""
        account, units = self._account(meter), round(amount * MICRO)
        account.held += units
        account.unsaved -= units

    async def save(self, *, closing: bool = False) -> None:
        """Store what was used, return idle blocks, and learn what other processes have drawn."""
        now, changes = self._clock(), {}
        for name, account in self._accounts.items():
            idle = closing or account.limit is None or now - account.touched >= _IDLE_SECONDS
            released = account.held if (idle or account.held < 0) and not account.drawing else 0
            if released or account.unsaved:
                changes[name] = (account.unsaved, released)
                self._move(account, -account.unsaved, -released)
        try:
            drawn = await asyncio.shield(self._database.run(_store, changes, now))  # cancelling must not lose them
        except Exception:
            self._unavailable = True
            for name, (used, released) in changes.items():
                self._move(self._accounts[name], used, released)
            raise
        if self._unavailable:
            self._unavailable = False
            for account in self._accounts.values():
                account.offline = 0
        for name, total in drawn.items():
            self._accounts.setdefault(name, _Account()).drawn = total
        self._forget_idle(now, keep=drawn)

    def _account(self, meter: Meter) -> _Account:
        name = (meter.scope, meter.period.name)
        account = self._accounts.get(name) or self._accounts.setdefault(name, _Account())
        account.touched = self._clock()
        if meter.limit is None:
            account.limit = None
        return account

    @staticmethod
    def _move(account: _Account, unsaved: int, held: int) -> None:
        account.unsaved += unsaved
        account.held += held
        account.drawn += held

    async def _draw(self, meter: Meter, account: _Account, units: int) -> None:
        if account.drawing is None:
            account.drawing = asyncio.ensure_future(self._fetch_block(meter, account, units))
        _done, pending = await asyncio.wait([account.drawing], timeout=_DRAW_TIMEOUT)
        if pending:
            self._unavailable = True

    async def _fetch_block(self, meter: Meter, account: _Account, units: int) -> None:
        returned, account.held = account.held, 0
        try:
            granted, account.drawn = await self._database.run(_exchange, meter, returned, units)
        except Exception:
            account.held += returned
            self._unavailable = True
        else:
            account.held += granted
            account.limit = meter.limit
            account.exhausted_until = self._clock() + 1 if granted < units else -math.inf
        finally:
            account.drawing = None

    def _forget_idle(self, now: float, keep: Iterable[_Name]) -> None:
        # Every run name that callers choose gets an account, so drop idle accounts sooner when there are many.
        limit = _FORGET_SECONDS if len(self._accounts) <= _MANY_ACCOUNTS else _IDLE_SECONDS
        for name in self._accounts.keys() - keep:
            account = self._accounts[name]
            if now - account.touched > limit and not (account.held or account.unsaved):
                del self._accounts[name]


def stored_use(meters: Sequence[Meter]) -> list[float]:
    names = [(meter.scope, meter.period.name) for meter in meters]
    rows = Usage.objects.filter(scope__in={scope for scope, _ in names}, period__in={period for _, period in names})
    amounts = {(row.scope, row.period): row.amount for row in rows}
    return [amounts.get(name, 0.0) for name in names]


def _exchange(meter: Meter, returned: int, units: int) -> tuple[int, int]:
    """Gives back the unspent part of the last block and draws a new one. Returns its size and the total drawn."""
    limit = round((meter.limit or 0) * MICRO)
    with transaction.atomic():
        row, _ = Usage.objects.select_for_update().get_or_create(scope=meter.scope, period=meter.period.name)
        left = limit - (row.drawn - returned)
        # Blocks shrink as the limit nears, so that no process holds the last credits unused.
        granted = max(units, min(limit // _BLOCKS_A_LIMIT, left // 4) // units * units) if left >= units else 0
        Usage.objects.filter(pk=row.pk).update(drawn=F("drawn") - returned + granted, updated_at=timezone.now())
    return granted, row.drawn - returned + granted


def _store(changes: dict[_Name, tuple[int, int]], now: float) -> dict[_Name, int]:
    stamp = connection.ops.adapt_datetimefield_value(timezone.now())
    # Sorted, so that two processes lock rows in the same order.
    rows = [(*name, used, -released, stamp) for name, (used, released) in sorted(changes.items())]
    # Every billing month in progress began this month or last; a day's margin covers the time zones.
    months = {f"{datetime.fromtimestamp(now + days * 86400, UTC):%Y-%m}" for days in (-33, -16, 1)}
    credits = Usage.objects.filter(period__in=months, scope__startswith="credits:").values_list(
        "scope", "period", "drawn"
    )
    with transaction.atomic() if rows else nullcontext():  # on SQLite a transaction takes the write lock
        insert_rows(
            Usage,
            ("scope", "period", "used", "drawn", "updated_at"),
            rows,
            "(scope, period) DO UPDATE SET used = {table}.used + excluded.used, "
            "drawn = {table}.drawn + excluded.drawn, updated_at = excluded.updated_at",
        )
        return {(scope, period): drawn for scope, period, drawn in credits}

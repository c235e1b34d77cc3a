"""Quotas, counts and budgets.

Under a limit, a process reserves ("draws") a small block of quota from the `Usage` row before spending. What a call
uses is stored with its audit row, so the two agree whenever the process ends. Other use is stored every few seconds.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from balancer.limits import usage_rows
from balancer.limits.periods import Period
from balancer.limits.usage_rows import CallCharges, Name
from balancer.models.usage import MICRO
from balancer.storage.database import DatabaseThread

_DRAW_TIMEOUT = 1.0
_IDLE_SECONDS = 3.0  # an unspent block is returned after this long idle, for other processes to use
_FORGET_SECONDS = 600.0
_MANY_ACCOUNTS = 10_000


class Meter(NamedTuple):
    scope: str
    period: Period
    limit: float | None
    offline_share: float = 0.25  # the share of the last known remainder that may be spent while the database is down

    @property
    def name(self) -> Name:
        return self.scope, self.period.name

    def has_room(self, used: float, amount: float) -> bool:
        """Whether `Ledger.take` would grant `amount` once `used` is spent."""
        units = round(amount * MICRO)
        return self.limit is None or not units or round(used * MICRO) + units <= round(self.limit * MICRO)


@dataclass(slots=True)
class _Account:
    drawn: int = 0  # by all processes, when last read
    held: int = 0  # drawn by this process and unspent; negative if it has spent more than it drew
    unsaved: int = 0  # used, and in no audit row
    offline: int = 0  # spent without being drawn, since the database became unavailable
    limit: float | None = None  # the limit in force when `held` was drawn
    touched: float = -math.inf  # in the event loop's time, as is the next
    exhausted_until: float = -math.inf
    drawing: "asyncio.Future[None] | None" = None


@dataclass(slots=True)
class _Call:
    """What one call has used so far. Tasks that outlive the call still see it, and find it ended."""

    used: defaultdict[Name, int] = field(default_factory=lambda: defaultdict(int))
    ended: bool = False


_call: ContextVar[_Call | None] = ContextVar("ledger_call", default=None)


class Ledger:
    def __init__(self, database: DatabaseThread, clock: Callable[[], float]) -> None:
        self._database = database
        self._clock = clock
        self._process = uuid4().hex
        self._accounts: dict[Name, _Account] = {}
        self._unavailable = False
        self._reading = asyncio.Lock()

    def begin_call(self) -> None:
        """From here to `end_call`, what this task and its children use is set apart for the call's audit row."""
        _call.set(_Call())

    def end_call(self) -> CallCharges | None:
        """What the call used, to be stored with its audit row."""
        call = _call.get()
        if call is None or call.ended:
            return None
        call.ended = True
        amounts = [(*name, units) for name, units in call.used.items() if units]
        return (self._process, amounts) if amounts else None

    def end_call_without_row(self) -> None:
        """Leaves what the call used to the next `save`. It does nothing after `end_call`."""
        _process, amounts = self.end_call() or ("", ())
        for scope, period, units in amounts:
            self._accounts.setdefault((scope, period), _Account()).unsaved += units

    def used(self, meter: Meter) -> float:
        """How much is used, as far as this process knows. Blocks that other processes hold count as used."""
        account = self._accounts.get(meter.name)
        return (account.drawn - account.held) / MICRO if account else 0.0

    async def totals(self, meters: Sequence[Meter]) -> list[float]:
        """Each meter's stored usage plus this process's unsaved usage. It reads the database."""
        names = [meter.name for meter in meters]
        async with self._reading:  # one read at a time, so that draws never queue behind many of them
            stored = await self._database.run(usage_rows.stored_use, names, self._process)
        return [(stored[name] + self._accounts.get(name, _Account()).unsaved) / MICRO for name in names]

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
                if _now() < account.exhausted_until and account.drawn - account.held + units > limit:
                    return False
                await self._draw(meter, account, units)
        self._spend(meter, account, units)
        return True

    def give_back(self, meter: Meter, amount: float) -> None:
        """Undo part of a `take`. A negative amount adds what a provider charged beyond the estimate."""
        self._spend(meter, self._account(meter), -round(amount * MICRO))

    async def save(self, *, closing: bool = False) -> None:
        """Store what was used, return idle blocks, and learn what other processes have drawn."""
        now, changes = _now(), {}
        for name, account in self._accounts.items():
            idle = closing or account.limit is None or now - account.touched >= _IDLE_SECONDS
            released = account.held if (idle or account.held < 0) and not account.drawing else 0
            if released or account.unsaved:
                changes[name] = (account.unsaved, released)
                self._move(account, -account.unsaved, -released)
        unsaved = {name: used for name, (used, _) in changes.items()}
        blocks = {name: -released for name, (_, released) in changes.items()}
        try:
            saving = self._database.run(usage_rows.save, self._process, self._clock(), unsaved, blocks)
            drawn = await asyncio.shield(saving)  # cancelling must not lose them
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
        name = meter.name
        account = self._accounts.get(name) or self._accounts.setdefault(name, _Account())
        account.touched = _now()
        if meter.limit is None:
            account.limit = None
        return account

    @staticmethod
    def _spend(meter: Meter, account: _Account, units: int) -> None:
        account.held -= units
        if (call := _call.get()) and not call.ended:
            call.used[meter.name] += units
        else:
            account.unsaved += units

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
        request = (self._process, self._clock(), meter.name, round((meter.limit or 0) * MICRO), returned, units)
        try:
            granted, account.drawn = await self._database.run(usage_rows.exchange, *request)
        except Exception:
            account.held += returned
            self._unavailable = True
        else:
            account.held += granted
            account.limit = meter.limit
            account.exhausted_until = _now() + 1 if granted < units else -math.inf
        finally:
            account.drawing = None

    def _forget_idle(self, now: float, keep: Iterable[Name]) -> None:
        # Every run name that callers choose gets an account, so drop idle accounts sooner when there are many.
        limit = _FORGET_SECONDS if len(self._accounts) <= _MANY_ACCOUNTS else _IDLE_SECONDS
        for name in self._accounts.keys() - keep:
            account = self._accounts[name]
            if now - account.touched > limit and not (account.held or account.unsaved):
                del self._accounts[name]


def stored_use(meters: Sequence[Meter]) -> list[float]:
    stored = usage_rows.stored_use([meter.name for meter in meters])
    return [stored[meter.name] / MICRO for meter in meters]


def _now() -> float:
    return asyncio.get_running_loop().time()

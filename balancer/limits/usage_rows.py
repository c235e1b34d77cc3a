"""The ledger's side of the database.

`Usage.drawn` is always worked out afresh, as `used` plus the holds of live processes. So what a killed process held
comes back by itself. What its calls used is not lost either, since that was stored with their audit rows.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime

import orjson
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from balancer.models import Charge, Hold, Usage
from balancer.storage.database import insert_rows

LEASE_SECONDS = 10.0  # a process renews its holds every two seconds

_CHARGES_A_SAVE = 10_000
_CREDITS = "credits:"

Name = tuple[str, str]  # a scope and a period
Amounts = Mapping[Name, int]
CallCharges = tuple[str, Sequence[tuple[str, str, int]]]  # a process, and each scope, period and amount of one call


def store_charges(calls: Iterable[CallCharges]) -> None:
    """Stores what calls have used, for a later `save` to add to the usage. It takes no lock that others wait for."""
    by_process: defaultdict[str, Counter[Name]] = defaultdict(Counter)
    for process, amounts in calls:
        for scope, period, amount in amounts:
            by_process[process][scope, period] += amount
    rows = [(process, orjson.dumps(list(sums.items())).decode()) for process, sums in by_process.items()]
    insert_rows(Charge, ("process", "amounts"), rows, "DO NOTHING")


def stored_use(names: Collection[Name], process: str = "") -> Counter[Name]:
    """What is used, with the charges of `process` that are not added to it yet."""
    rows = Usage.objects.filter(_near(names)).values_list("scope", "period", "used")
    used = Counter({(scope, period): amount for scope, period, amount in rows})
    for charge in Charge.objects.filter(process=process) if process else ():
        used.update(_amounts_of(charge))
    return used


def exchange(process: str, now: float, name: Name, limit: int, returned: int, units: int) -> tuple[int, int]:
    """Gives back the unspent part of the last block and draws a new one. Returns its size and the total drawn."""
    with transaction.atomic():
        books = _Books([name], process, now)
        books.hold(process, name).amount -= returned
        left = limit - books.drawn(name)
        # Blocks are a fiftieth of the limit, and shrink as it nears, so that no process holds the last credits unused.
        granted = max(units, min(limit // 50, left // 4) // units * units) if left >= units else 0
        books.hold(process, name).amount += granted
        books.write()
    return granted, books.drawn(name)


def save(process: str, now: float, used: Amounts, drawn: Amounts) -> dict[Name, int]:
    """Stores what the process used outside audited calls and drew, adds all waiting charges, and renews its holds.

    Returns the total drawn of each key's credits.
    """
    holds = Hold.objects.filter(Q(process=process) | Q(_overdue(now), lapsed=False))
    names = {*used, *drawn, *holds.values_list("scope", "period")}
    if not names and not Charge.objects.exists():  # on SQLite a transaction takes the write lock
        return _credits_drawn(now)
    with transaction.atomic():
        charges = list(Charge.objects.select_for_update(skip_locked=True).order_by("pk")[:_CHARGES_A_SAVE])
        spent = [(process, used), *((each.process, _amounts_of(each)) for each in charges)]
        books = _Books(names.union(*(amounts for _, amounts in spent)), process, now)
        for name, amount in drawn.items():
            books.hold(process, name).amount += amount
        for spender, amounts in spent:
            for name, amount in amounts.items():
                books.used[name] += amount
                books.hold(spender, name).amount -= amount
        books.write()
        Charge.objects.filter(pk__in=[each.pk for each in charges]).delete()
        return _credits_drawn(now) | {name: books.drawn(name) for name in books.used if name[0].startswith(_CREDITS)}


class _Books:
    """Some usage rows, locked, with their holds. Opening them renews this process's holds, and lapses overdue ones."""

    def __init__(self, names: Collection[Name], process: str, now: float) -> None:
        self._process, self._now = process, now
        self._stamp = connection.ops.adapt_datetimefield_value(timezone.now())
        # Sorted, so that two processes lock rows in the same order. A row's lock also covers its holds.
        self._holds: dict[Name, dict[str, Hold]] = {name: {} for name in sorted(names)}
        self._upsert([(*name, 0, 0, self._stamp) for name in self._holds], "updated_at = excluded.updated_at")
        stored = stored_use(names)
        self.used = {name: stored[name] for name in self._holds}
        self._stored_holds: list[int] = []
        for hold in Hold.objects.filter(_near(names)):
            if (name := (hold.scope, hold.period)) in self._holds:
                self._stored_holds.append(hold.pk)
                self._holds[name][hold.process] = hold
                self.used[name] -= _written_off(hold)
                if hold.process == process:
                    hold.renewed_at, hold.lapsed = now, False
                elif abs(now - hold.renewed_at) > LEASE_SECONDS:
                    hold.lapsed = True

    def hold(self, process: str, name: Name) -> Hold:
        holds = self._holds[name]
        if process not in holds:
            holds[process] = Hold(process=process, scope=name[0], period=name[1], amount=0, renewed_at=self._now)
        return holds[process]

    def drawn(self, name: Name) -> int:
        """The total as this process must see it. A negative hold is use that its process will report itself."""
        own = self._holds[name].get(self._process)
        return self._totals(name)[1] + (min(own.amount, 0) if own else 0)

    def write(self) -> None:
        rows = [(*name, *self._totals(name), self._stamp) for name in self._holds]
        self._upsert(rows, "used = excluded.used, drawn = excluded.drawn")
        Hold.objects.filter(pk__in=self._stored_holds).delete()
        columns = ("process", "scope", "period", "amount", "renewed_at", "lapsed")
        holds = [hold for holds in self._holds.values() for hold in holds.values() if hold.amount]
        insert_rows(Hold, columns, [[getattr(hold, column) for column in columns] for hold in holds], "DO NOTHING")

    def _totals(self, name: Name) -> tuple[int, int]:
        holds = self._holds[name].values()
        used = self.used[name] + sum(map(_written_off, holds))
        return used, used + sum(max(hold.amount, 0) for hold in holds if not hold.lapsed)

    @staticmethod
    def _upsert(rows: Sequence[Sequence[object]], changes: str) -> None:
        columns = ("scope", "period", "used", "drawn", "updated_at")
        insert_rows(Usage, columns, rows, f"(scope, period) DO UPDATE SET {changes}")


def _written_off(hold: Hold) -> int:
    """A lapsed hold on a key counts as used: its provider billed the calls in flight, and its limit is a hard one."""
    return max(hold.amount, 0) if hold.lapsed and hold.scope.startswith(_CREDITS) else 0


def _overdue(now: float) -> Q:
    return ~Q(renewed_at__range=(now - LEASE_SECONDS, now + LEASE_SECONDS))  # the clock may have been set back


def _amounts_of(charge: Charge) -> dict[Name, int]:
    return {(scope, period): amount for (scope, period), amount in charge.amounts}


def _near(names: Collection[Name]) -> Q:
    """Matches the rows of these names, and perhaps other periods of their scopes."""
    return Q(scope__in={scope for scope, _ in names}, period__in={period for _, period in names})


def _credits_drawn(now: float) -> dict[Name, int]:
    # Every billing month in progress began this month or last; a day's margin covers the time zones.
    months = {f"{datetime.fromtimestamp(now + days * 86400, UTC):%Y-%m}" for days in (-33, -16, 1)}
    rows = Usage.objects.filter(period__in=months, scope__startswith=_CREDITS)
    return {(scope, period): drawn for scope, period, drawn in rows.values_list("scope", "period", "drawn")}

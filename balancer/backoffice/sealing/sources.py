"""The tables whose rows are sealed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import CharField, Exists, OuterRef, QuerySet
from django.db.models.functions import Cast

from balancer.backoffice.sealing.signing import ChainEntry
from balancer.models import Change, RefusedAccess, Seal, SealEntry, SearchLog

Values = dict[str, Any]

# Bowen's own bookkeeping, and ids that differ once the data has moved to another database.
_NOT_SEALED = frozenset({"counted", "position", "actor", "content_type"})
# During an upgrade, a node that lacks this column may seal or verify a row that has it.
_NOT_SEALED |= {"owners"}


@dataclass(frozen=True)
class SealedTable:
    kind: str
    model: Any
    time: str  # the name of the timestamp column
    waiting: Callable[[], list[QuerySet[Any]]]  # the rows that are not sealed yet
    joined: tuple[str, ...] = ()
    has_position: bool = True  # whether the table has a column for the row's position in the chain

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The sealed columns. A new model field is included automatically, so it must be empty in older rows."""
        return (*(field.name for field in self.model._meta.fields if field.name not in _NOT_SEALED), *self.joined)

    def read(self, rows: QuerySet[Any]) -> Iterable[tuple[Values, int | None]]:
        """The sealed values of each row, and the position that it claims."""
        for values in rows.values(*self.columns, *(["position"] if self.has_position else [])):
            yield values, values.pop("position", None)


def _waiting_searches() -> list[QuerySet[Any]]:
    """Unsealed searches, as two querysets that each match a partial index. That saves an extra index on insert."""
    return [SearchLog.objects.filter(counted=counted, position=None) for counted in (True, False)]


def _waiting_changes() -> list[QuerySet[Any]]:
    """History rows with no seal entry. The table is django-auditlog's, so it has no position column to check."""
    entries = SealEntry.objects.filter(kind="change", row=Cast(OuterRef("pk"), CharField()))
    return [Change.objects.filter(~Exists(entries))]


SEARCHES = SealedTable("search", SearchLog, "created_at", _waiting_searches)
CHANGES = SealedTable(
    "change", Change, "timestamp", _waiting_changes, ("content_type__app_label", "content_type__model"), False
)
REFUSALS = SealedTable("refusal", RefusedAccess, "created_at", lambda: [RefusedAccess.objects.filter(position=None)])
SOURCES = {source.kind: source for source in (SEARCHES, CHANGES, REFUSALS)}


class Contents:
    """The entries of consecutive seals, by position, and the rows that they name."""

    def __init__(self, seals: Sequence[Seal]) -> None:
        stored = SealEntry.objects.filter(position__range=(seals[0].first, seals[-1].last))
        self.entries = {values[0]: ChainEntry(*values) for values in stored.values_list(*ChainEntry._fields)}
        self.rows = rows_of(self.entries.values())

    def remaining(self, seal: Seal) -> Iterator[tuple[ChainEntry, Values]]:
        """Each entry of the seal whose row still exists, with the row's values."""
        for entry in filter(None, map(self.entries.get, seal.positions)):
            if row := self.rows.get((entry.kind, entry.row)):
                yield entry, row[0]


def rows_of(entries: Iterable[ChainEntry]) -> dict[tuple[str, str], tuple[Values, int | None]]:
    """Those of the entries' rows that exist, by kind and id."""
    ids = defaultdict(list)
    for entry in entries:
        with suppress(KeyError, ValidationError):  # an entry that was tampered with names no row
            ids[entry.kind].append(SOURCES[entry.kind].model._meta.pk.to_python(entry.row))
    return {
        (kind, str(values["id"])): (values, position)
        for kind, source in SOURCES.items()
        for values, position in source.read(source.model.objects.filter(pk__in=ids[kind]).order_by())
    }

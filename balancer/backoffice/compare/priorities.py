"""Turns a report's order into the providers' priorities."""

from collections.abc import Sequence

from django.db import transaction

from providers.models import Provider


@transaction.atomic
def use_order(ids: Sequence[int]) -> list[Provider]:
    """Puts these providers in this order, starting where the first of them stood. Returns those that still exist.

    Another provider stays ahead of them if it was ahead of them all, and otherwise goes behind. Keyless engines come
    after the keyed providers whatever their priority, so they are numbered on their own.
    """
    rows = {row.pk: row for row in Provider.objects.select_for_update() if _searches(row)}
    ordered = [rows[each] for each in ids if each in rows]
    for engines in (False, True):
        others = [row for row in rows.values() if row.pk not in ids and not row.private and _is_engine(row) == engines]
        _renumber([row for row in ordered if _is_engine(row) == engines], others)
    return sorted(ordered, key=_is_engine)


def _renumber(ordered: Sequence[Provider], others: Sequence[Provider]) -> None:
    if not ordered:
        return
    first = min(row.priority for row in ordered)
    behind = [row for row in others if row.priority >= first]
    shift = max([first + len(ordered) - row.priority for row in behind] + [0])
    priorities = {row: row.priority + shift for row in behind} | {row: at for at, row in enumerate(ordered, first)}
    for row, priority in priorities.items():
        if row.priority != priority:
            row.priority = priority
            row.save(update_fields=["priority"])  # one by one, since running servers listen for saves


def _searches(row: Provider) -> bool:
    return bool(row.adapter and "search" in row.adapter.operations)


def _is_engine(row: Provider) -> bool:
    return bool(row.adapter and row.adapter.role == "public_engine")

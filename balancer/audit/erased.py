"""Applies erasures to rows that were in a spool at the time, and so out of their reach."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

from balancer.audit.privacy import hashed
from balancer.audit.rows import Row
from balancer.models import Change
from balancer.models.owners import Kind, Owners
from providers.models import Vault


def with_erasures(rows: Sequence[Row]) -> list[Row]:
    """The rows, emptied where a later erasure covers them. What is left keeps the figures and the usage right."""
    receipts = Change.objects.filter(additional_data__event="erase").values_list("timestamp", "additional_data")
    erasures = [(moment, data["facts"]) for moment, data in receipts] if rows else []
    pepper, owners = cache(Vault.pepper), cache(Owners)

    def covers(row: Row, moment: datetime, filters: Mapping[str, str]) -> bool:
        if row.created_at > moment.timestamp():
            return False
        if "client" in filters and filters["client"] not in _found_by(row, row.client, owners(Kind.CLIENT, moment)):
            return False
        if "end_user" in filters:
            texts = _found_by(row, row.end_user, owners(Kind.USER, moment))
            if filters["end_user"] not in [hashed(text, pepper()) for text in texts]:
                return False
        return "until" not in filters or row.created_at < datetime.fromisoformat(filters["until"]).timestamp()

    def is_erased(row: Row) -> bool:
        with suppress(TypeError, AttributeError, ValueError, OverflowError):  # a damaged row matches nothing
            return any(covers(row, *each) for each in erasures)
        return False

    return [_emptied(row) if is_erased(row) else row for row in rows]


def _found_by(row: Row, name: str, owners: Owners) -> list[str]:
    """The filters that match this name of the row: its owner's label, and the name unless that is another's label."""
    label = owners.label_in_row(name, row.owners, datetime.fromtimestamp(row.created_at, UTC), row.client)
    return [label] if name in owners.by_label else [label, name]


def _emptied(row: Row) -> Row:
    return row._replace(end_user="", run="", address="", query="", options="{}", error="", attempts="[]", urls="[]")

"""Applies erasures to rows that were in a spool at the time, and so out of their reach."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache

from balancer.audit.privacy import hashed
from balancer.audit.rows import Row
from balancer.models import Change
from providers.models import Vault


def with_erasures(rows: Sequence[Row]) -> list[Row]:
    """The rows, emptied where a later erasure covers them. What is left keeps the figures and the usage right."""
    receipts = Change.objects.filter(additional_data__event="erase").values_list("timestamp", "additional_data")
    erasures = [(moment.timestamp(), data["facts"]) for moment, data in receipts] if rows else []
    pepper = cache(Vault.pepper)

    def is_erased(row: Row) -> bool:
        with suppress(TypeError, AttributeError):  # a damaged row matches nothing
            return any(row.created_at <= moment and _matches(row, facts, pepper()) for moment, facts in erasures)
        return False

    return [_emptied(row) if is_erased(row) else row for row in rows]


def _matches(row: Row, filters: Mapping[str, str], pepper: bytes) -> bool:
    if "client" in filters and row.client != filters["client"]:
        return False
    if "end_user" in filters and hashed(row.end_user, pepper) != filters["end_user"]:
        return False
    return "until" not in filters or row.created_at < datetime.fromisoformat(filters["until"]).timestamp()


def _emptied(row: Row) -> Row:
    return row._replace(end_user="", run="", address="", query="", options="{}", error="", attempts="[]", urls="[]")

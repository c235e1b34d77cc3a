"""Seals and their rows, as the events that sinks get."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from balancer.audit.privacy import restricted
from balancer.audit.rows import COLUMNS
from balancer.backoffice.export import as_served
from balancer.backoffice.sealing.sources import Contents, Values
from balancer.models import AuditSettings, Change, Seal
from providers.models import Vault

Event = dict[str, Any]  # each has a `type`, an `id` and a `created_at`


def events_of(seals: Sequence[Seal]) -> Iterator[Event]:
    """Yields an event for each row of a seal, then one for the seal. Rows deleted since sealing are skipped."""
    privacy, pepper = AuditSettings.load().privacy, Vault.pepper()
    contents = Contents(seals)
    for seal in seals:
        for entry, values in contents.remaining(seal):
            if entry.kind == "search":
                search = as_served({name: values[name] for name in COLUMNS})
                event = {"type": "search", **restricted(search, privacy, pepper)}
            else:
                event = _of_change(values) if entry.kind == "change" else _of_refusal(values)
            yield event | {"position": entry.position}
        yield _of_seal(seal)


def _of_change(values: Values) -> Event:
    change = Change(**{name: values[name] for name in ("action", "changes", "additional_data")})
    return {
        "type": "change",
        "id": _event_id("change", values["id"], values["timestamp"]),
        "created_at": values["timestamp"],
        "who": values["actor_email"] or "",
        "address": values["remote_addr"] or "",
        "event": change.event,
        "model": values["content_type__model"],
        "object": values["object_repr"],
        "details": [dict(zip(("field", "before", "after"), each, strict=True)) for each in change.details],
    }


def _of_refusal(values: Values) -> Event:
    facts = {name: values[name] for name in ("created_at", "address", "user", "count")}
    event_id = _event_id("refusal", values["id"], values["created_at"])
    return {"type": f"refused_{values['credential']}", "id": event_id, **facts}


def _event_id(kind: str, row: int, moment: datetime) -> str:
    """A row's number and time. The number alone is used again after a restore. Dumps keep only milliseconds."""
    return f"{kind}-{row}-{moment.astimezone(UTC):%Y%m%d%H%M%S}{moment.microsecond // 1000:03}"


def _of_seal(seal: Seal) -> Event:
    names = ("created_at", "number", "first", "last", "root", "reason", "deleted", "previous")
    facts = {name: getattr(seal, name) for name in names}
    return {"type": "seal", "id": f"{seal.number}:{seal.mac}", **facts, "signature": seal.mac}

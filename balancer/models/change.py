"""The history of changes."""

import json
from contextlib import suppress
from typing import Any

from auditlog.models import LogEntry
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

ROW_EVENTS = ("add", "change", "delete")  # indexed by django-auditlog's action number
EVENTS = {
    "add": _("Added"),
    "change": _("Changed"),
    "delete": _("Deleted"),
    "export": _("Exported"),
    "import": _("Imported"),
    "try": _("Tried"),
    "erase": _("Erased"),
    "retention": _("Deleted by retention"),
    "restore": _("Restored from a backup"),
    "clear_cache": _("Cleared the cache"),
    "rotate_keys": _("Re-encrypted secrets"),
}


class Change(LogEntry):  # type: ignore[misc]
    """One entry of the history that `balancer.backoffice.history` writes.

    Its columns are django-auditlog's: `timestamp`, `content_type`, `object_repr`, `remote_addr`, and `actor_email`,
    which holds the actor's name, since tokens and commands are not users and a user can be deleted.
    """

    class Meta:
        proxy = True
        ordering = ["-timestamp", "-pk"]
        verbose_name = _("change")
        verbose_name_plural = _("history")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.event_label}: {self.object_repr}"

    @property
    def who(self) -> str:
        return self.actor_email or ""

    @property
    def event(self) -> str:
        return str((self.additional_data or {}).get("event") or ROW_EVENTS[self.action])

    @property
    def event_label(self) -> str:
        return str(EVENTS.get(self.event, self.event))

    @property
    def details(self) -> list[tuple[str, str, str]]:
        """A (field, before, after) for each changed field, then (name, "", value) for each fact of an event."""
        facts = (self.additional_data or {}).get("facts", {})
        changes = _without_terms(self.changes or {})  # earlier releases stored them, and a sealed entry cannot change
        changed = [(name.removesuffix("_sealed"), *_sides(sides)) for name, sides in changes.items()]
        return [row for row in sorted(changed) if any(row[1:])] + [(name, "", str(facts[name])) for name in facts]


@receiver(pre_save, sender=LogEntry)
def _store_no_terms(instance: LogEntry, raw: bool, **_: Any) -> None:
    if instance.changes and not raw:  # an entry from a dump may be sealed as it is
        instance.changes = _without_terms(instance.changes)


def _without_terms(changes: dict[str, Any]) -> dict[str, Any]:
    """The changes, with a policy's terms named by number. A term that the other side lacks has a - or a +."""
    if "terms" not in changes or not any(str(side).startswith(("[", "{")) for side in changes["terms"]):
        return changes
    before, after = map(_terms_in, changes["terms"])
    return changes | {"terms": [_numbered(before, after, "-"), _numbered(after, before, "+")]}


def _terms_in(side: object) -> list[Any]:
    with suppress(ValueError):
        if isinstance(terms := json.loads(str(side)), list):
            return terms
    return []


def _numbered(terms: list[Any], others: list[Any], sign: str) -> str:
    names = []
    for number, term in enumerate(terms, 1):
        action = term.get("action", "block") if isinstance(term, dict) else "?"
        names.append(f"{'' if term in others else sign}#{number} {action}")
    return ", ".join(names)


def _sides(change: Any) -> tuple[str, str]:
    if isinstance(change, dict):  # members joined or left a many-to-many field
        members = ", ".join(change["objects"])
        return ("", members) if change["operation"] == "add" else (members, "")
    before, after = ("" if side in (None, "None") else _readable(str(side)) for side in change)
    return before, after


def _readable(text: str) -> str:
    """Unescapes the non-ASCII characters that django-auditlog escapes in the value of a JSON field."""
    if text.startswith(("{", "[")) and "\\u" in text:
        with suppress(ValueError):
            return json.dumps(json.loads(text), ensure_ascii=False)
    return text

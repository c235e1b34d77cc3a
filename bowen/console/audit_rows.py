"""Audit rows in the words of the admin: names as their owners are called today, and a policy's hits."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from django.utils.translation import gettext_lazy as _

from balancer.models.owners import Kind, Owners
from balancer.models.search_log import POLICY_OPTION, TEAM_OPTION
from balancer.policy.request_texts import PolicyHit
from bowen.console import display

_RULES = {
    "secrets": _("secrets"),
    "personal_data": _("personal data"),
    "terms": _("terms"),
    "blocked_domains": _("blocked domains"),
    "allowed_domains": _("allowed domains"),
    "domains": _("domains"),
    "operations": _("operations"),
}
_ACTIONS: dict[str, tuple[display.Tone, display.Words]] = {
    "flag": ("info", _("Flagged")),
    "redact": ("warn", _("Redacted")),
    "drop": ("warn", _("Left out")),
    "block": ("bad", _("Blocked")),
}


def relabel(rows: Iterable[dict[str, Any]]) -> None:
    """Replaces the names in each row, and lists under `renamed` each (stored name, label) that differs."""
    owners = cache(Owners)

    def label(row: dict[str, Any], kind: str, name: str) -> str:
        found = name and owners(kind).label_in_row(name, row["owners"], row["created_at"], row["client"])
        if found != name and (name, found) not in row["renamed"]:
            row["renamed"].append((name, found))
        return found

    for row in rows:
        row["renamed"] = []
        row["end_user"] = label(row, Kind.USER, row["end_user"])
        row["client"] = label(row, Kind.CLIENT, row["client"])
        row["provider"] = label(row, Kind.PROVIDER, row["provider"])
        row["called"] = [label(row, Kind.PROVIDER, name) for name in row["called"]]
        label(row, Kind.TEAM, str(row["options"].get(TEAM_OPTION, "")))  # only listed, as the options stay as stored


def shown_hit(hit: PolicyHit) -> dict[str, object]:
    return hit._asdict() | {"rule": _RULES[hit.rule], "action": display.pill(*_ACTIONS[hit.action])}


def hits_in(options: Mapping[str, Any]) -> list[dict[str, object]]:
    """The hits that an audit row's options record."""
    return [shown_hit(PolicyHit(**each)) for each in options.get(POLICY_OPTION, ())]

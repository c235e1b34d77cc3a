"""The names in audit rows, shown as their owners are called today."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from balancer.models.owners import Kind, Owners
from balancer.models.search_log import TEAM_OPTION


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

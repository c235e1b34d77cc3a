"""Fills in the generated parts of pages. A part stands between `<!-- make reference: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable
from pathlib import Path

from manual import commands, contents, errors, fields, kinds, limits, settings, tools, variables

_PART = re.compile(r"(<!-- make reference: (?P<name>[\w-]+) -->\n).*?((?:# )?<!-- end -->)", re.DOTALL)

PARTS: dict[str, Callable[[], str]] = {
    "contents": contents.index,
    "navigation": contents.navigation,
    "variables": variables.variables,
    "settings": settings.settings,
    "commands": commands.commands,
    "requests": fields.requests,
    "replies": fields.replies,
    "tools": tools.tools,
    "errors": errors.error_codes,
    "faults": errors.fault_kinds,
    "metrics": errors.metric_names,
    "call-limits": limits.of_a_call,
    "page-limits": limits.of_a_page,
    "process-limits": limits.of_a_process,
    "stored-limits": limits.of_stored_data,
    "kinds": kinds.kinds,
    "abilities": kinds.abilities,
}


def filled_in(text: str) -> str:
    return _PART.sub(lambda part: f"{part[1]}\n{PARTS[part['name']]()}\n\n{part[3]}", text)


def pages() -> list[Path]:
    """The site's settings count as a page, since they list the others."""
    return [*sorted(contents.DOCS.rglob("*.md")), Path(__file__).with_name("site.yml")]


def stale(files: list[Path]) -> dict[Path, str]:
    """The files that differ from what the code gives, each with its right text."""
    stored = {file: file.read_text("utf-8") for file in files}
    return {file: right for file, text in stored.items() if (right := filled_in(text)) != text}

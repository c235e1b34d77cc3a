"""Recognizes a value that an interrupted save has cut short. YAML has no closing mark, so such a file still parses."""

import re
from datetime import datetime
from typing import Any, NamedTuple

import yaml

CUT_SHORT = (
    "the file ends here, with less than this setting had, so it may be cut short. "
    "If it is whole, add a last line of three dots (...)."
)

_END_MARK = re.compile(r"^\.\.\.", re.MULTILINE)


class Ending(NamedTuple):
    """Where a file stops."""

    # The lists, sections and value that the lost part of a cut file could have gone on with.
    unclosed: frozenset[tuple[str, ...]] = frozenset()
    last_words: str | None = None  # the last value, if neither a quote nor a line break closes it


def ending_of(node: yaml.Node | None) -> Ending:
    if node is None or _END_MARK.search(_text_after(node)):
        return Ending()
    place: tuple[str, ...] = ()
    unclosed = set()
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        unclosed.add(place)
        name, last = node.value[-1] if isinstance(node, yaml.MappingNode) else (None, node.value[-1])
        if last.start_mark.index <= node.start_mark.index:  # an alias of something earlier
            break
        place, node = (*place, str(name.value if name else len(node.value) - 1)), last
    if isinstance(node, yaml.ScalarNode):
        is_bare = not node.style and not _text_after(node).strip(" ")
        if is_bare or node.style in ("|", ">"):
            return Ending(frozenset({*unclosed, place}), node.value.strip())
    return Ending(frozenset(unclosed))


def _text_after(node: yaml.Node) -> str:
    return (node.end_mark.buffer or "")[node.end_mark.pointer :].removesuffix("\0")


def looks_cut(stored: Any, new: Any, last_words: str | None) -> bool:
    """Whether a value that the file ends in could be what is left of the stored one."""
    if stored == new:
        return False
    if isinstance(stored, dict) and isinstance(new, dict):
        had = {name: value for name, value in stored.items() if value is not None}
        return any(new.get(name) is None or looks_cut(value, new[name], last_words) for name, value in had.items())
    if isinstance(stored, list) and isinstance(new, list):
        return bool(stored) and stored[-1] not in new and (len(new) < len(stored) or last_words is not None)
    if last_words is None:
        return False
    # A time is stored in UTC, so its text cannot be compared. One that has lost its zone may be later.
    if isinstance(stored, datetime):
        return new is not None
    return str(stored).lower().startswith(last_words.lower())

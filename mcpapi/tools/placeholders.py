"""Finds the arguments that a proxy or a model filled in for fields that were meant to be left out."""

from collections.abc import Mapping
from typing import Any

# The fields for which 0 is a value. For every other number it is below the range.
_FROM_ZERO = ("read_top", "offset")
# Numbers that tools take without listing them.
_UNLISTED_NUMBERS = ("max_results", "page", "max_chars", "timeout")


def placeholders(arguments: Mapping[str, Any], listed: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """The names of the arguments that stand for no value. `listed` is the properties of the tool's schema.

    A 0 or false that its field cannot hold is always one. Where it can, as in `rerank: false`, it overrides the
    client's default, unless the call has every listed field and another of them is blank or such a placeholder.
    """
    zeros = {name for name, value in arguments.items() if isinstance(value, int | float) and not value}
    impossible = {name for name in zeros if not _may_be_zero(name, listed)}
    blanks = impossible | {name for name in listed if arguments.get(name) == ""}
    if not (blanks and listed.keys() <= arguments.keys()):
        return impossible
    needless = {"fallback"} if not arguments.get("providers") else set()
    return impossible | (zeros & (listed.keys() | needless))


def _may_be_zero(name: str, listed: Mapping[str, Mapping[str, Any]]) -> bool:
    if name in listed:
        return name in _FROM_ZERO or listed[name].get("type") == "boolean"
    return name not in _UNLISTED_NUMBERS

"""The types for a tool, a call to it, and its reply."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from balancer.core.callers import Caller
from balancer.gateway import Gateway

Schema = dict[str, Any]

# The fields for which 0 is a value. For every other number it is below the range.
_FROM_ZERO = ("read_top", "offset")
# Numbers that tools take without listing them.
_UNLISTED_NUMBERS = ("max_results", "page", "max_chars", "timeout")


class McpToolCall(NamedTuple):
    gateway: Gateway
    caller: Caller
    arguments: Mapping[str, Any]


class McpToolReply(NamedTuple):
    text: str
    structured: dict[str, Any] | None = None
    full: dict[str, Any] | None = None  # the complete reply, which /tools/call returns instead of `structured`


@dataclass(frozen=True, slots=True)
class McpTool:
    name: str
    description: str
    input_schema: Schema
    run: Callable[[McpToolCall], Awaitable[McpToolReply]]  # raises SearchError
    output_schema: Schema | None = None
    operation: str = "search"

    async def call(self, gateway: Gateway, caller: Caller, arguments: Mapping[str, Any]) -> McpToolReply:
        """Runs the tool without the arguments that stand for no value. Raises SearchError."""
        if all(arguments.values()):  # a placeholder is 0 or false
            return await self.run(McpToolCall(gateway, caller, arguments))
        unmeant = _placeholders(arguments, self.input_schema["properties"]) - set(self.input_schema["required"])
        meant = {name: value for name, value in arguments.items() if name not in unmeant}
        if unmeant:
            caller = replace(caller, placeholders=tuple((name, arguments[name]) for name in unmeant))
        return await self.run(McpToolCall(gateway, caller, meant))


def _placeholders(arguments: Mapping[str, Any], listed: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """The names of the arguments that a proxy or a model filled in for fields that were meant to be left out.

    `listed` is the properties of the tool's schema.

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

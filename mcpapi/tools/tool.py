"""The types for a tool, a call to it, and its reply."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from balancer.core.callers import Caller
from balancer.gateway import Gateway
from mcpapi.tools.placeholders import placeholders

Schema = dict[str, Any]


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
        unmeant = placeholders(arguments, self.input_schema["properties"]) - set(self.input_schema["required"])
        meant = {name: value for name, value in arguments.items() if name not in unmeant}
        if unmeant:
            caller = replace(caller, placeholders=tuple((name, arguments[name]) for name in unmeant))
        return await self.run(McpToolCall(gateway, caller, meant))

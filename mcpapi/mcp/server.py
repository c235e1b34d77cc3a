"""The one MCP server behind all three transports."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.core.traceparent import parse_traceparent
from balancer.gateway import Gateway
from balancer.status import VERSION
from mcpapi.tools.tool import McpTool
from mcpapi.tools.toolsets import listed_schema, listed_tools

NAME = "bowen-web-search"

_PROGRESS_EVERY = 5.0
_ANNOTATIONS = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)

Context = ServerRequestContext[Any, Any]


class CallerSession(NamedTuple):
    """Who sent a message, and the tools that they see."""

    gateway: Gateway
    caller: Caller
    tools: Mapping[str, McpTool]

    @property
    def listed(self) -> list[McpTool]:
        return listed_tools(self.tools, self.gateway, self.caller.client)


def build_server(session_of: Callable[[Context], CallerSession]) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        session = session_of(context)
        return types.ListToolsResult(tools=[_described(tool, session) for tool in session.listed])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        session = session_of(context)
        if not (tool := session.tools.get(params.name)):
            raise MCPError(
                types.INVALID_PARAMS, f"Unknown tool. There are: {', '.join(each.name for each in session.listed)}."
            )
        ticker = asyncio.create_task(_tick(context)) if context.meta and "progress_token" in context.meta else None
        try:
            return types.CallToolResult.model_validate(await run_tool(tool, session, params.arguments, context.meta))
        finally:
            if ticker:
                ticker.cancel()

    server: Server[Any] = Server(
        NAME,
        version=VERSION,
        title="Bowen",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda _: None,  # no argument is mirrored in a header
    )
    server.middleware.clear()  # it holds only a tracer, and the pipeline makes the spans
    return server


async def run_tool(
    tool: McpTool, session: CallerSession, arguments: Mapping[str, Any] | None, meta: Mapping[str, Any] | None
) -> dict[str, Any]:
    """The result of a `tools/call`, as it is sent. A failed call is a result too, so that the model can read why."""
    caller = session.caller
    if meta and (parent := parse_traceparent(meta.get("traceparent"))):
        caller = replace(caller, trace_parent=parent)
    try:
        reply = await tool.call(session.gateway, caller, arguments or {})
    except SearchError as error:
        session.gateway.count_refusal(error)
        return {"content": [{"type": "text", "text": error.message}], "isError": True}
    result = {"content": [{"type": "text", "text": reply.text}], "isError": False}
    return result if reply.structured is None else result | {"structuredContent": reply.structured}


def _described(tool: McpTool, session: CallerSession) -> types.Tool:
    schema = listed_schema(tool, session.gateway, session.caller.client)
    described = types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=_ANNOTATIONS)
    if tool.output_schema:
        described.output_schema = tool.output_schema
    return described


async def _tick(context: Context) -> None:
    """Sends progress notifications until cancelled, so that the client does not give up on a long call."""
    seconds = 0.0
    while True:
        await asyncio.sleep(_PROGRESS_EVERY)
        seconds += _PROGRESS_EVERY
        await context.session.report_progress(seconds, message=f"Still working after {seconds:.0f} s")

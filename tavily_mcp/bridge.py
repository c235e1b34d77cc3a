"""`tavily-mcp`: a stdio MCP server that forwards its four tools to the configured address."""

import argparse
import asyncio
import logging
import os
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import Server

from mcpapi.mcp.stdio import claim_stdout, serve_stdio
from providers.relay.rpc import tool_result
from providers.relay.tools import TOOLS
from tavily_mcp.config import TavilyConfig
from tavily_mcp.connection import CallError, McpConnection

NAME = "tavily-mcp"

log = logging.getLogger(NAME)


def main() -> None:
    description = "An MCP server on stdio that forwards to TAVILY_MCP_URL, by default the local Bowen."
    argparse.ArgumentParser(NAME, description=description).parse_known_args()
    output = claim_stdout()
    _start_log()
    try:
        config = TavilyConfig.from_env()
    except ValueError as error:
        sys.exit(f"{NAME}: {error}")
    log.info("start pid=%d %s", os.getpid(), config.safe_dict())
    with closing(McpConnection()) as connection, suppress(KeyboardInterrupt):
        asyncio.run(serve_stdio(_server(config, connection), output, _log_frame))


def _server(config: TavilyConfig, connection: McpConnection) -> Server[Any]:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema)
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. There are: {', '.join(TOOLS)}.")
        try:
            sent = await asyncio.to_thread(connection.call, config, params.name, params.arguments or {})
        except CallError as error:
            return types.CallToolResult(content=[types.TextContent(type="text", text=str(error))], is_error=True)
        result = tool_result(sent)
        forwarded = types.CallToolResult(
            content=[types.TextContent(type="text", text=result.text)], is_error=result.failed
        )
        if sent.get("structuredContent") and result.document:
            forwarded.structured_content = dict(result.document)
        return forwarded

    return Server(NAME, version=version("bowen"), on_list_tools=list_tools, on_call_tool=call_tool)


def _start_log() -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if path := os.environ.get("TAVILY_MCP_DEBUG_LOG"):
        try:
            handlers.append(logging.FileHandler(os.path.expanduser(path), encoding="utf-8"))
        except OSError as error:
            print(f"{NAME}: TAVILY_MCP_DEBUG_LOG cannot be written: {error.strerror}", file=sys.stderr)
    for handler in handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(name)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False


def _log_frame(direction: str, method: str, request_id: object, size: int) -> None:
    """Logs a message without its arguments, which hold queries and may hold a key."""
    if direction == "end":
        log.info("end of input (EOF)")
    else:
        log.info("frame %s method=%.60r id=%.60r bytes=%d", direction, method, request_id, size)

"""`/tools/list` and `/tools/call`: the tools over plain HTTP, compatible with the Go version of Bowen."""

from collections.abc import Mapping

import orjson

from balancer.core.errors import SearchError
from mcpapi.rest.lean import LeanView
from mcpapi.tools.tool import McpTool
from mcpapi.tools.toolsets import listed_schema, listed_tools, tools_of


class ToolsView(LeanView):
    interface = "tools"

    def tools(self) -> Mapping[str, McpTool]:
        return tools_of(self.params.get("toolset") or self.caller.client.toolset)


class ToolListView(ToolsView):
    async def post(self) -> object:
        """The tools that `/tools/call` takes."""
        gateway, client = self.gateway, self.caller.client
        tools = [
            {"name": tool.name, "description": tool.description, "inputSchema": listed_schema(tool, gateway, client)}
            for tool in listed_tools(self.tools(), gateway, client)
        ]
        return {"tools": tools}


class ToolCallView(ToolsView):
    async def post(self) -> object:
        """Call a tool. The reply's text is JSON."""
        tools, body = self.tools(), self.given()
        if not isinstance(body, Mapping) or not (tool := tools.get(str(body.get("tool")))):
            listed = (each.name for each in listed_tools(tools, self.gateway, self.caller.client))
            raise SearchError.bad_input("tool", f"must be one of: {', '.join(listed)}")
        if not isinstance(arguments := body.get("input") or {}, Mapping):
            raise SearchError.bad_input("input", "must be a JSON object")
        reply = await tool.call(self.gateway, self.caller, arguments)
        text = orjson.dumps(reply.full or reply.structured or {"text": reply.text}).decode()
        return {"content": [{"type": "json", "text": text}]}

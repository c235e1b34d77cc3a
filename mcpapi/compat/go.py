"""`/tools/list` and `/tools/call`: the tools over plain HTTP, compatible with the Go version of Bowen."""

from collections.abc import Mapping

import orjson
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.errors import SearchError
from mcpapi.rest.lean import LeanView
from mcpapi.tools.tool import McpTool
from mcpapi.tools.toolsets import is_listed, listed_schema, tools_of


class ToolsView(LeanView):
    interface = "tools"

    def tools(self, request: Request) -> Mapping[str, McpTool]:
        return tools_of(request.query_params.get("toolset") or self.caller.client.toolset)


class ToolListView(ToolsView):
    async def post(self, request: Request) -> Response:
        """The tools that `/tools/call` takes."""
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "inputSchema": listed_schema(tool, self.gateway, self.caller.client),
            }
            for tool in self.tools(request).values()
            if is_listed(tool, self.gateway, self.caller.client)
        ]
        return Response({"tools": tools})


class ToolCallView(ToolsView):
    async def post(self, request: Request) -> Response:
        """Call a tool. The reply's text is JSON."""
        tools, body = self.tools(request), self.given(request)
        if not isinstance(body, Mapping) or not (tool := tools.get(str(body.get("tool")))):
            listed = (name for name, each in tools.items() if is_listed(each, self.gateway, self.caller.client))
            raise SearchError.bad_input("tool", f"must be one of: {', '.join(listed)}")
        if not isinstance(arguments := body.get("input") or {}, Mapping):
            raise SearchError.bad_input("input", "must be a JSON object")
        reply = await tool.call(self.gateway, self.caller, arguments)
        text = orjson.dumps(reply.full or reply.structured or {"text": reply.text}).decode()
        return Response({"content": [{"type": "json", "text": text}]})

"""A simulated Tavily relay: an MCP server with sessions, whose `search` tool answers in text."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import replace

from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest, event_stream, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.tavily import TavilySimulator


class TavilyMcpSimulator(TavilySimulator):
    kind = "tavily_mcp"
    search_paths = ("",)
    reading_paths = ()
    usage_path = ""
    query_field = "params.arguments.query"
    key_prefix = "thb-"

    def __init__(self, keys: Iterable[str] = (), seed: int = 0) -> None:
        super().__init__(keys, seed)
        self.sessions: set[str] = set()  # clear this set to simulate a server restart
        self.handshakes = 0

    async def respond(self, request: SimRequest) -> SimReply:
        call = self._see(request)
        message = call.json if isinstance(call.json, dict) else {}
        if call.key not in self.keys:
            return self.render_error("invalid", 401, "The key is not valid.", None)
        if message.get("method") == "initialize":
            self.handshakes += 1
            self.sessions.add(session := secrets.token_hex(8))
            result = {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {"name": "simulated-relay"}}
            reply = json_reply({"jsonrpc": "2.0", "id": message.get("id"), "result": result})
            return replace(reply, headers={**reply.headers, "mcp-session-id": session})
        if request.headers.get("mcp-session-id") not in self.sessions:
            return json_reply({"error": {"code": -32000, "message": "No valid MCP session."}}, 404)
        return await super().respond(request) if "id" in message else SimReply(202)

    def read(self, call: SeenCall) -> SimQuery:
        return super().read(replace(call, json=call.json["params"]["arguments"]))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        answered = pages and call.json["params"]["arguments"].get("include_answer")
        text = f"## AI 总结\nA simulated answer about {asked.text}.\n\n" if answered else ""
        text += f"## 搜索结果 ({len(pages)} 条)\n"
        for number, page in enumerate(pages, 1):
            text += f"\n{number}. **{page.title}**\n   URL: {page.url}\n   {page.snippet}\n"
        result = {"content": [{"type": "text", "text": f"{text}\nTry unlimited access"}]}
        return event_stream([json.dumps({"jsonrpc": "2.0", "id": call.json["id"], "result": result})])

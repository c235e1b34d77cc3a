"""Simulated free tiers of Exa, Parallel and Tavily. Set `behaviour.rate` to give one an allowance."""

import json
from typing import Any, ClassVar

from bowen.demo.simulators.messages import SeenCall, SimReply, event_stream, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require
from bowen.demo.simulators.tavily import TavilySimulator

_NEWS = "category:news"


class _McpToolSimulator(Simulator):
    """An MCP server that answers a call of its tool with no handshake."""

    search_paths = ("/mcp",)
    key_header = ""
    tool: ClassVar[str]

    def arguments(self, call: SeenCall) -> Any:
        accepted = call.headers.get("accept", "")
        require("application/json" in accepted and "text/event-stream" in accepted, "Accept must list both forms.")
        require((call.json["method"], call.json["params"]["name"]) == ("tools/call", self.tool), "No such tool.")
        return call.json["params"]["arguments"]

    def result(self, call: SeenCall, text: str) -> dict[str, Any]:
        return {"jsonrpc": "2.0", "id": call.json["id"], "result": {"content": [{"type": "text", "text": text}]}}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}, status)


class ExaFreeSimulator(_McpToolSimulator):
    kind = "exa_free"
    tool = "web_search_exa"
    query_field = "params.arguments.query"

    def read(self, call: SeenCall) -> SimQuery:
        count = int(self.arguments(call).get("numResults") or 10)
        topic = "news" if _NEWS in call.query else "general"
        return SimQuery(call.query.replace(_NEWS, "").strip(), count, topic=topic)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        records = [
            f"Title: {page.title}\nURL: {page.url}\nPublished: {page.date}T00:00:00.000Z\nAuthor: N/A\n"
            f"Highlights:\n{page.snippet}"
            for page in pages
        ]
        text = "\n\n---\n\n".join(records) or "No search results found."
        return event_stream([json.dumps(self.result(call, text))])


class ParallelFreeSimulator(_McpToolSimulator):
    kind = "parallel_free"
    tool = "web_search"
    query_field = "params.arguments.objective"

    def read(self, call: SeenCall) -> SimQuery:
        queries = self.arguments(call)["search_queries"]
        require(isinstance(queries, list) and queries, "search_queries must list a query.")
        return SimQuery(call.query)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        rows = [
            {"url": page.url, "title": page.title, "publish_date": str(page.date), "excerpts": [page.snippet]}
            for page in pages
        ]
        return json_reply(self.result(call, json.dumps({"results": rows})))


class TavilyFreeSimulator(TavilySimulator):
    kind = "tavily_free"
    reading_paths = ()
    usage_path = ""
    key_header = ""

    def read(self, call: SeenCall) -> SimQuery:
        is_keyless = call.headers.get("x-tavily-access-mode") == "keyless" and "authorization" not in call.headers
        require(is_keyless, "A call needs a key, or the keyless access mode.")
        return super().read(call)

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        if fault != "throttled":
            return super().render_error(fault, status, message, wait)
        error = {"code": "hourly_cap_reached", "message": message, "window": "hour", "retry_after_seconds": wait}
        return json_reply({"error": error | {"next_actions": []}}, status)

    def wait_headers(self, fault: Fault, wait: float | None) -> dict[str, str]:
        return {} if fault == "throttled" else super().wait_headers(fault, wait)  # a cap's wait is in the body

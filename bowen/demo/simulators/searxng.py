"""A simulated SearXNG instance."""

from html import escape

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SeenCall, SimReply, html_reply, json_reply
from bowen.demo.simulators.pages import Page, SimQuery
from bowen.demo.simulators.simulator import Simulator, require, require_choice, require_pattern


class SearXNGSimulator(Simulator):
    kind = "searxng"
    method = "GET"
    query_field = "q"
    key_header = ""
    faults = {"invalid": (403, "Forbidden."), "spent": (403, "Forbidden.")}

    def read(self, call: SeenCall) -> SimQuery:
        require(call.params.get("format") == "json", "Only the json format is simulated.")
        require_choice(call.params, "time_range", ("day", "week", "month", "year"))
        require_pattern(call.params, "language", "all|auto|[a-z]{2,3}(-[A-Z]{2})?")
        return SimQuery.from_operators(call.query, 20, news=call.params.get("categories") == "news")

    def render(self, pages: list[Page], asked: SimQuery, call: SeenCall) -> SimReply:
        results = [
            {"url": page.url, "title": page.title, "content": page.snippet, "engines": ["simulated"]}
            | {"publishedDate": f"{page.date}T00:00:00" if asked.news else None}
            for page in pages
        ]
        return json_reply({"query": call.query, "results": results, "answers": [], "unresponsive_engines": []})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        if status == 403:
            return html_reply(f"<h1>{escape(message)}</h1>", status)
        return json_reply({"error": message}, status)

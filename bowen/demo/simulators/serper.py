"""A simulated Serper."""

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import Page, SimQuery
from bowen.demo.simulators.simulator import Simulator, require, require_choice, require_pattern


class SerperSimulator(Simulator):
    kind = "serper"
    search_paths = ("/search", "/news")
    usage_path = "/account"
    query_field = "q"
    key_header = "x-api-key"
    faults = {"invalid": (403, "Unauthorized."), "spent": (400, "Not enough credits")}

    def read(self, call: SeenCall) -> SimQuery:
        require_choice(call.json, "num", range(1, 101))
        require_pattern(call.json, "gl", "[a-z]{2}")
        require_pattern(call.json, "tbs", r"qdr:[hdwmy]|cdr:1,cd_min:[\d/]{10},cd_max:[\d/]{10}")
        count = int(call.json.get("num", 10))
        require(count <= 10 or "site:" not in call.query, "Query pattern not allowed for free accounts")
        news = call.path.endswith("/news")
        return SimQuery.from_operators(call.query, count, news=news, cost=1 if count <= 10 else 2)

    def render(self, pages: list[Page], asked: SimQuery, call: SeenCall) -> SimReply:
        rows = [
            {"title": page.title, "link": page.url, "snippet": page.snippet, "date": f"Jan {page.day}, 2026"}
            for page in pages
        ]
        section = "news" if asked.news else "organic"
        return json_reply({"searchParameters": {"q": call.query}, section: rows, "credits": asked.cost})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"message": message, "statusCode": status}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        return json_reply({"balance": remaining, "rateLimit": 5})

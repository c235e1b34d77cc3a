"""A simulated Serper."""

from typing import Any

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern

_TOPICS = {"search": "general", "news": "news", "images": "images", "scholar": "academic"}


class SerperSimulator(Simulator):
    kind = "serper"
    search_paths = tuple(f"/{name}" for name in _TOPICS)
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
        require_choice(call.json, "page", range(1, 101))
        topic, skipped = _TOPICS[call.path.rpartition("/")[2]], (call.json.get("page", 1) - 1) * count
        asked = SimQuery(call.query, count, topic=topic, cost=1 if count <= 10 else 2, skipped=skipped)
        return asked.with_operators().between(call.json.get("tbs"), call.json.get("tbs"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        rows = [{"title": page.title, "link": page.url} | _body(page, asked.topic) for page in pages]
        section = asked.topic if asked.topic in ("news", "images") else "organic"
        return json_reply({"searchParameters": {"q": call.query}, section: rows, "credits": asked.cost})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"message": message, "statusCode": status}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        return json_reply({"balance": remaining, "rateLimit": 5})


def _body(page: SimPage, topic: str) -> dict[str, Any]:
    if topic == "images":
        size = {"imageWidth": page.width, "imageHeight": page.height}
        return {"imageUrl": page.picture, "thumbnailUrl": page.thumbnail, **size}
    if topic == "academic":
        return {"snippet": page.snippet, "publicationInfo": f"Simulated authors - {page.date.year}", "citedBy": 0}
    return {"snippet": page.snippet, "date": page.written_date}

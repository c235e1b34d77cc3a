"""A simulated Bing Web Search API, as it was before Microsoft retired it."""

from urllib.parse import urlencode

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern

_CODES = {
    "invalid": "InvalidAuthorization",
    "spent": "RateLimitExceeded",
    "throttled": "RateLimitExceeded",
    "outage": "ServerError",
}


class BingSimulator(Simulator):
    kind = "bing"
    method = "GET"
    search_paths = ("/v7.0/search", "/v7.0/images/search")
    query_field = "q"
    key_header = "ocp-apim-subscription-key"
    faults = {"spent": (403, "The monthly call volume is used up.")}

    def read(self, call: SeenCall) -> SimQuery:
        count = int(call.params.get("count", 10))
        require(len(call.path) + len(urlencode(call.params)) <= 2000, "The URL is too long.")
        images, offset = call.path.endswith("/images/search"), int(call.params.get("offset", 0))
        require(1 <= count <= (150 if images else 50) and offset >= 0, "count or offset is out of range.")
        dates = "" if images else r"|\d{4}-\d\d-\d\d(\.\.\d{4}-\d\d-\d\d)?"
        require_pattern(call.params, "freshness", f"Day|Week|Month{dates}")
        require_choice(call.params, "safeSearch", ("Off", "Moderate", "Strict"))
        require_pattern(call.params, "mkt", "[a-z]{2,3}-[A-Z]{2}")
        require("cc" not in call.params or "accept-language" in call.headers, "cc needs Accept-Language.")
        asked = SimQuery(call.query, count, topic="images" if images else "general", skipped=offset)
        return asked.with_operators().between(call.params.get("freshness"), call.params.get("freshness"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        if asked.topic == "images":
            images = [
                {"name": page.title, "hostPageUrl": page.url, "contentUrl": page.picture}
                | {"thumbnailUrl": page.thumbnail, "width": page.width, "height": page.height}
                for page in pages
            ]
            return json_reply({"_type": "Images", "value": images})
        rows = [
            {
                "name": page.title,
                "url": page.url,
                "snippet": page.snippet,
                "datePublished": f"{page.date}T00:00:00",
            }
            for page in pages
        ]
        return json_reply({"_type": "SearchResponse"} | ({"webPages": {"value": rows}} if rows else {}))

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        error = {"code": _CODES.get(fault, "InvalidRequest"), "message": message}
        return json_reply({"_type": "ErrorResponse", "errors": [error]}, status)

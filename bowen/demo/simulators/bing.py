"""A simulated Bing Web Search API, as it was before Microsoft retired it."""

from urllib.parse import urlencode

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import Page, SimQuery
from bowen.demo.simulators.simulator import Simulator, require, require_pattern

_CODES = {
    "invalid": "InvalidAuthorization",
    "spent": "RateLimitExceeded",
    "throttled": "RateLimitExceeded",
    "outage": "ServerError",
}


class BingSimulator(Simulator):
    kind = "bing"
    method = "GET"
    search_paths = ("/v7.0/search",)
    query_field = "q"
    key_header = "ocp-apim-subscription-key"
    faults = {"spent": (403, "The monthly call volume is used up.")}

    def read(self, call: SeenCall) -> SimQuery:
        count = int(call.params.get("count", 10))
        require(len(call.path) + len(urlencode(call.params)) <= 2000, "The URL is too long.")
        require(1 <= count <= 50, "count is out of range.")
        require_pattern(call.params, "freshness", r"Day|Week|Month|\d{4}-\d\d-\d\d(\.\.\d{4}-\d\d-\d\d)?")
        require_pattern(call.params, "mkt", "[a-z]{2,3}-[A-Z]{2}")
        require("cc" not in call.params or "accept-language" in call.headers, "cc needs Accept-Language.")
        return SimQuery.from_operators(call.query, count)

    def render(self, pages: list[Page], asked: SimQuery, call: SeenCall) -> SimReply:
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

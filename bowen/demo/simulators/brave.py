"""A simulated Brave."""

from dataclasses import replace
from html import escape
from typing import Any

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Simulator, require, require_pattern

_COUNTRIES = (
    "ALL|AR|AT|AU|BE|BR|CA|CH|CL|CN|DE|DK|ES|FI|FR|GB|GR|HK|ID|IN|IT|JP|KR|MX|MY|NL|NO|NZ|PH|PL|PT|RU|SA|SE|TR|TW|US|ZA"
)
_MAX_COUNTS = {"web": 20, "news": 50, "images": 200}
_CODES = {
    "invalid": "SUBSCRIPTION_TOKEN_INVALID",
    "spent": "QUOTA_LIMITED",
    "throttled": "RATE_LIMITED",
    "refused": "VALIDATION",
}


class BraveSimulator(Simulator):
    kind = "brave"
    method = "GET"
    search_paths = ("/res/v1/web/search", "/res/v1/news/search", "/res/v1/images/search")
    query_field = "q"
    key_header = "x-subscription-token"
    key_prefix = "BSA"
    faults = {
        "invalid": (422, "The subscription token is invalid."),
        "spent": (429, "The plan's monthly quota is used up."),
        "refused": (422, "The request's parameters are not valid."),
    }

    def read(self, call: SeenCall) -> SimQuery:
        topic, count, offset = call.path.split("/")[-2], int(call.params.get("count", 20)), call.params.get("offset")
        require(len(call.query) <= 400 and len(call.query.split()) <= 50, "q is over 400 characters or 50 words.")
        require(1 <= count <= _MAX_COUNTS[topic], "count is out of range.")
        require_pattern(call.params, "offset", "[0-9]")
        require_pattern(call.params, "safesearch", "off|strict" if topic == "images" else "off|moderate|strict")
        require_pattern(call.params, "freshness", r"p[dwmy]|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d")
        require_pattern(call.params, "country", _COUNTRIES)
        require_pattern(call.params, "search_lang", "(?!zh|ja|pt|no)[a-z]{2}|zh-han[st]|pt-br|pt-pt|en-gb")
        asked = SimQuery(call.query, count, topic=topic).with_operators()
        if topic == "images":  # image search has no pagination or date filter
            return asked
        freshness = call.params.get("freshness")
        return replace(asked, skipped=int(offset or 0) * count).between(freshness, freshness)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        if asked.topic == "images":
            images = [
                {"type": "image_result", "title": page.title, "url": page.url, "thumbnail": {"src": page.thumbnail}}
                | {"properties": {"url": page.picture, "width": page.width, "height": page.height}}
                for page in pages
            ]
            return json_reply({"type": "images", "query": {"original": call.query}, "results": images})
        results = [
            {
                "title": escape(page.title),
                "url": page.url,
                "description": escape(page.snippet).replace("Simulated", "<strong>Simulated</strong>", 1),
                "page_age": f"{page.date}T08:00:00",
            }
            for page in pages
        ]
        document: dict[str, Any] = {
            "type": "news" if asked.topic == "news" else "search",
            "query": {"original": call.query},
        }
        if asked.topic == "news":
            document["results"] = results
        elif results:
            document["web"] = {"type": "search", "results": results}
        return json_reply(document)

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        error = {"status": status, "code": _CODES.get(fault, "INTERNAL"), "detail": message}
        if status == 429:
            error["meta"] = {"rate_limit": 1, "quota_limit": 2000}
        return json_reply({"type": "ErrorResponse", "error": error}, status)

    def wait_headers(self, fault: Fault, wait: float | None) -> dict[str, str]:
        if fault == "throttled":
            remaining, reset = "0, 1000", f"{1 if wait is None else wait:.12g}, 604800"
        elif fault == "spent":
            remaining, reset = "1, 0", f"1, {604800 if wait is None else wait:.12g}"
        else:
            return {}
        return {
            "x-ratelimit-limit": "1, 2000",
            "x-ratelimit-remaining": remaining,
            "x-ratelimit-reset": reset,
        }

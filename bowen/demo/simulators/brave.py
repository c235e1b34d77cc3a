"""A simulated Brave."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape
from typing import Any

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_pattern

_COUNTRIES = (
    "ALL|AR|AT|AU|BE|BR|CA|CH|CL|CN|DE|DK|ES|FI|FR|GB|GR|HK|ID|IN|IT|JP|KR|MX|MY|NL|NO|NZ|PH|PL|PT|RU|SA|SE|TR|TW|US|ZA"
)
_MAX_COUNTS = {"web": 20, "news": 50, "images": 200, "llm": 50}
_CONTEXT_PATH = "/res/v1/llm/context"
_CONTEXT_RANGES = {"urls": (1, 50), "tokens": (1024, 32768), "snippets": (1, 100)}
_NOT_IN_PLAN = "The plan does not have this option."
_CODES = {
    "invalid": "SUBSCRIPTION_TOKEN_INVALID",
    "spent": "QUOTA_LIMITED",
    "throttled": "RATE_LIMITED",
    "refused": "VALIDATION",
}


class BraveSimulator(Simulator):
    kind = "brave"
    method = "GET"
    search_paths = ("/res/v1/web/search", "/res/v1/news/search", "/res/v1/images/search", _CONTEXT_PATH)
    query_field = "q"
    key_header = "x-subscription-token"
    key_prefix = "BSA"
    faults = {
        "invalid": (422, "The subscription token is invalid."),
        "spent": (429, "The plan's monthly quota is used up."),
        "refused": (422, "The request's parameters are not valid."),
    }

    def __init__(self, keys: Iterable[str] = (), seed: int = 0) -> None:
        super().__init__(keys, seed)
        self.keys_without_context: set[str] = set()  # those of the older plans

    def read(self, call: SeenCall) -> SimQuery:
        topic, count, offset = call.path.split("/")[-2], int(call.params.get("count", 20)), call.params.get("offset")
        require(len(call.query) <= 400 and len(call.query.split()) <= 50, "q is over 400 characters or 50 words.")
        require(1 <= count <= _MAX_COUNTS[topic], "count is out of range.")
        require_pattern(call.params, "offset", "[0-9]")
        require_pattern(call.params, "safesearch", "off|strict" if topic == "images" else "off|moderate|strict")
        require_pattern(call.params, "freshness", r"p[dwmy]|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d")
        require_pattern(call.params, "country", _COUNTRIES)
        require_pattern(call.params, "search_lang", "(?!zh|ja|pt|no)[a-z]{2}|zh-han[st]|pt-br|pt-pt|en-gb")
        if call.path.endswith(_CONTEXT_PATH):
            return self._read_context(call, count)
        asked = SimQuery(call.query, count, topic=topic).with_operators()
        if topic == "images":  # image search has no pagination or date filter
            return asked
        freshness = call.params.get("freshness")
        return replace(asked, skipped=int(offset or 0) * count).between(freshness, freshness)

    def _read_context(self, call: SeenCall, count: int) -> SimQuery:
        require(call.key not in self.keys_without_context, _NOT_IN_PLAN)
        for name, (least, most) in _CONTEXT_RANGES.items():
            field = f"maximum_number_of_{name}"
            require(least <= int(call.params.get(field, least)) <= most, f"{field} is out of range.")
        return SimQuery(call.query, min(count, int(call.params.get("maximum_number_of_urls", 20))))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        if call.path.endswith(_CONTEXT_PATH):
            return _context_reply(pages)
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
        code = _CODES.get(fault, "INTERNAL")
        if message == _NOT_IN_PLAN:
            status, code = 400, "OPTION_NOT_IN_PLAN"
        error: dict[str, Any] = {"status": status, "code": code, "detail": message}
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


def _context_reply(pages: list[SimPage]) -> SimReply:
    rows = [{"url": page.url, "title": page.title, "snippets": [page.snippet]} for page in pages]
    sources = {
        page.url: {"title": page.title, "hostname": page.url.split("/")[2], "age": [page.written_date, str(page.date)]}
        for page in pages
    }
    return json_reply({"grounding": {"generic": rows, "map": []}, "sources": sources})

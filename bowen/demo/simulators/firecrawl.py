"""A simulated Firecrawl."""

import math

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import Page, Wanted
from bowen.demo.simulators.simulator import Simulator, require, require_choice, require_pattern

_FIELDS = {
    "query",
    "limit",
    "sources",
    "tbs",
    "country",
    "location",
    "highlights",
    "scrapeOptions",
    "timeout",
}
_DOMAIN_FIELDS = ("includeDomains", "excludeDomains")


class FirecrawlSimulator(Simulator):
    kind = "firecrawl"
    search_paths = ("/v2/search",)
    usage_path = "/v2/team/credit-usage"
    key_prefix = "fc-"

    def read(self, call: SeenCall) -> Wanted:
        body = call.json
        require(_FIELDS.union(_DOMAIN_FIELDS).issuperset(body), "The body has an unrecognised field.")
        require(len(call.query) <= 500, "query is over 500 characters.")
        require_choice(body, "limit", range(1, 101))
        require_pattern(body, "tbs", r"qdr:[hdwmy]|cdr:1,cd_min:\d\d/\d\d/\d{4},cd_max:\d\d/\d\d/\d{4}")
        require_pattern(body, "country", "[A-Za-z]{2}")
        include, exclude = (body.get(name) or [] for name in _DOMAIN_FIELDS)
        require(isinstance(include, list) and isinstance(exclude, list), "Domains must be lists.")
        require(not (include and exclude), "Give includeDomains or excludeDomains, not both.")
        count, news = int(body.get("limit", 10)), {"type": "news"} in body.get("sources", [])
        return Wanted(call.query, count, include, exclude, news, 2 * math.ceil(count / 10))

    def render(self, pages: list[Page], wanted: Wanted, call: SeenCall) -> SimReply:
        rows = [
            {"url": page.url, "title": page.title, "position": position}
            | ({"snippet": page.snippet, "date": "3 hours ago"} if wanted.news else {"description": page.snippet})
            for position, page in enumerate(pages, 1)
        ]
        data = {"news" if wanted.news else "web": rows} if rows else {}
        return json_reply({"success": True, "data": data, "creditsUsed": wanted.cost})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        if fault == "throttled" and wait is not None:
            message = f"{message} Please retry after {wait:.12g}s."
        return json_reply({"success": False, "error": message}, status)

    def wait_headers(self, fault: Fault, wait: float | None) -> dict[str, str]:
        return {} if fault == "throttled" else super().wait_headers(fault, wait)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        plan = None if remaining is None else used + remaining
        data = {"remainingCredits": remaining, "planCredits": plan, "billingPeriodEnd": None}
        return json_reply({"success": True, "data": data})

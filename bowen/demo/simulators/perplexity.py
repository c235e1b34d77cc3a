"""A simulated Perplexity Search API."""

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern

_TYPES = {
    "invalid": "invalid_api_key",
    "spent": "insufficient_quota",
    "throttled": "request_rate_limit_exceeded",
}


class PerplexitySimulator(Simulator):
    kind = "perplexity"
    key_prefix = "pplx-"
    faults = {"spent": (401, "The account's balance is empty.")}

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require_choice(body, "max_results", range(1, 21))
        require_choice(body, "search_recency_filter", ("hour", "day", "week", "month", "year"))
        require_pattern(body, "country", "[A-Za-z]{2}")
        for name in ("search_after_date_filter", "search_before_date_filter"):
            require_pattern(body, name, r"\d\d?/\d\d?/\d{4}")
        domains = body.get("search_domain_filter") or []
        include = [name for name in domains if not name.startswith("-")]
        exclude = [name[1:] for name in domains if name.startswith("-")]
        require(len(domains) <= 20 and not (include and exclude), "Give up to 20 domains, all of one kind.")
        require("search_mode" not in body, "search_mode is not supported")
        asked = SimQuery(call.query, int(body.get("max_results", 10)), include, exclude)
        return asked.between(body.get("search_after_date_filter"), body.get("search_before_date_filter"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        results = [
            {"title": page.title, "url": page.url, "snippet": page.snippet, "date": str(page.date)} for page in pages
        ]
        return json_reply({"id": f"simulated-{self.call_count}", "results": results})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        error = {"message": message, "type": _TYPES.get(fault, "error"), "code": status}
        return json_reply({"error": error}, status)

"""A simulated Exa."""

from uuid import uuid4

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Behaviour, Fault, Simulator, require, require_choice, require_pattern

_TAGS = {
    "invalid": "INVALID_API_KEY",
    "spent": "NO_MORE_CREDITS",
    "throttled": "RATE_LIMIT_EXCEEDED",
    "refused": "INVALID_REQUEST_BODY",
}
_DOLLARS_A_SEARCH = 0.007


class ExaSimulator(Simulator):
    kind = "exa"
    reading_paths = ("/contents",)
    usage_path = "/websets/v0/teams/me"
    key_header = "x-api-key"

    def new_key(self) -> str:
        key = str(uuid4())
        self.keys[key] = Behaviour()
        return key

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require_choice(body, "numResults", range(1, 101))
        require_choice(body, "type", ("auto", "lite", "deep-lite", "deep"))
        require_choice(body, "category", ("news", "company", "people", "publication"))
        require_pattern(body, "userLocation", "[A-Za-z]{2}")
        for name in ("startPublishedDate", "endPublishedDate"):
            require_pattern(body, name, r"\d{4}-\d\d-\d\d(T[\d:.]+Z)?")
        include, exclude = body.get("includeDomains") or [], body.get("excludeDomains") or []
        require(isinstance(include, list) and isinstance(exclude, list), "Domains must be lists.")
        require(not (include and exclude), "Give includeDomains or excludeDomains, not both.")
        count = int(body.get("numResults", 10))
        require_choice(body, "moderation", (True, False))
        topic = "academic" if body.get("category") == "publication" else "general"
        asked = SimQuery(call.query, count, include, exclude, topic, cost=1 + max(count - 10, 0) / 7)
        return asked.between(body.get("startPublishedDate"), body.get("endPublishedDate"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        contents = call.json.get("contents")
        highlighted = isinstance(contents, dict) and contents.get("highlights")
        results = [
            {
                "id": page.url,
                "title": page.title,
                "url": page.url,
                "publishedDate": f"{page.date}T00:00:00.000Z",
            }
            | ({"highlights": [page.snippet]} if highlighted else {})
            for page in pages
        ]
        cost = {"total": round(asked.cost * _DOLLARS_A_SEARCH, 6)}
        return json_reply({"requestId": f"simulated-{self.call_count}", "results": results, "costDollars": cost})

    def read_pages(self, call: SeenCall) -> tuple[SimReply, float]:
        urls = call.json["urls"]
        require(isinstance(urls, list), "urls must be a list.")
        require_choice(call.json, "livecrawlTimeout", range(1, 90_001))
        pages = self.web.pages(urls)
        results = [
            {"id": url, "url": url, "title": self.web.title(url)} | ({"text": text} if call.json.get("text") else {})
            for url, text in pages.items()
        ]
        missing = {"status": "error", "error": {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404}}
        statuses = [{"id": url, **({"status": "success"} if url in pages else missing)} for url in urls]
        cost = {"total": round(len(pages) * _DOLLARS_A_SEARCH / 7, 6)}
        return json_reply({"results": results, "statuses": statuses, "costDollars": cost}), len(pages) / 7

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        tag = _TAGS.get(fault, "INTERNAL_ERROR")
        return json_reply({"requestId": "simulated", "error": message, "tag": tag}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        return json_reply({"object": "team", "id": "simulated", "name": "Simulated team"})

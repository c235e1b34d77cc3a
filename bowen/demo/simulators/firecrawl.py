"""A simulated Firecrawl."""

import math
from collections.abc import Iterable
from typing import Any

from cachetools import LRUCache

from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern

_FIELDS = {
    "query",
    "limit",
    "sources",
    "categories",
    "safe",
    "tbs",
    "country",
    "location",
    "highlights",
    "scrapeOptions",
    "timeout",
}
_DOMAIN_FIELDS = ("includeDomains", "excludeDomains")
_READING_FIELDS = {
    "scrape": {"url", "formats", "onlyMainContent", "timeout", "maxAge"},
    "map": {"url", "search", "limit", "sitemap", "includeSubdomains", "timeout"},
    "crawl": {"url", "limit", "maxDiscoveryDepth", "sitemap", "crawlEntireDomain", "prompt", "scrapeOptions"}
    | {"includePaths", "excludePaths"},
}
_PAGES_A_POLL = 5


class FirecrawlSimulator(Simulator):
    kind = "firecrawl"
    search_paths = ("/v2/search",)
    reading_paths = ("/v2/scrape", "/v2/map", "/v2/crawl")
    usage_path = "/v2/team/credit-usage"
    key_prefix = "fc-"

    def __init__(self, keys: Iterable[str] = (), seed: int = 0) -> None:
        super().__init__(keys, seed)
        self.crawls_end = True  # if False, a crawl's status stays "scraping" forever
        self.cancelled: list[str] = []
        self._crawls: LRUCache[str, tuple[str, list[Any]]] = LRUCache(100)

    async def respond(self, request: SimRequest) -> SimReply:
        folder, _, job = request.path.rpartition("/")
        if not folder.endswith("/v2/crawl"):
            return await super().respond(request)
        key, rows = self._crawls.get(job, (None, []))
        if key != self._see(request).key:
            return self.render_error("refused", 404, "There is no such job.", None)
        if request.method == "DELETE":
            self.cancelled.append(job)
            return json_reply({"status": "cancelled"})
        end = int(request.params.get("skip", 0)) + _PAGES_A_POLL
        return json_reply(
            {
                "status": "completed" if self.crawls_end else "scraping",
                "creditsUsed": len(rows),
                "next": f"https://firecrawl.example/v2/crawl/{job}?skip={end}" if end < len(rows) else None,
                "data": rows[end - _PAGES_A_POLL : end],
            }
        )

    def read_pages(self, call: SeenCall) -> tuple[SimReply, float]:
        body, operation = call.json, call.path.rpartition("/")[2]
        require(_READING_FIELDS[operation].issuperset(body), "The body has an unrecognised field.")
        require_choice(body, "timeout", range(1000, 300_001))
        if operation == "scrape":
            return json_reply({"success": True, "data": self._scraped(body["url"])}), 1
        urls = list(self.web.site(body["url"], body.get("limit", 10_000)))
        if operation == "map":
            return json_reply({"success": True, "links": [{"url": url} for url in urls]}), 1
        job = f"simulated-{self.call_count}"
        self._crawls[job] = call.key, [self._scraped(url) for url in urls]
        return json_reply({"success": True, "id": job}), len(urls)

    def _scraped(self, url: str) -> dict[str, Any]:
        text = self.web[url]
        metadata = {"title": self.web.title(url), "sourceURL": url, "statusCode": 404 if text is None else 200}
        return {"markdown": text or "Not found", "metadata": metadata}

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require(_FIELDS.union(_DOMAIN_FIELDS).issuperset(body), "The body has an unrecognised field.")
        require(len(call.query) <= 500, "query is over 500 characters.")
        require_choice(body, "limit", range(1, 101))
        require_pattern(body, "tbs", r"qdr:[hdwmy]|cdr:1,cd_min:\d\d/\d\d/\d{4},cd_max:\d\d/\d\d/\d{4}")
        require_pattern(body, "country", "[A-Za-z]{2}")
        include, exclude = (body.get(name) or [] for name in _DOMAIN_FIELDS)
        require(isinstance(include, list) and isinstance(exclude, list), "Domains must be lists.")
        require(not (include and exclude), "Give includeDomains or excludeDomains, not both.")
        require(all("." in name and "/" not in name for name in include + exclude), "Domains must be host names.")
        count, topic = int(body.get("limit", 10)), body.get("sources", [{"type": "web"}])[0]["type"]
        require(topic in ("web", "news", "images"), "There is no such source.")
        dates = body.get("tbs") if topic == "web" else None
        if {"type": "research"} in body.get("categories", []):
            topic = "academic"
        asked = SimQuery(call.query, count, include, exclude, topic, 2 * math.ceil(count / 10))
        return asked.with_operators().between(dates, dates)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        source = "web" if asked.topic == "academic" else asked.topic
        rows = [{"url": page.url, "title": page.title, "position": page.rank} | _body(page, source) for page in pages]
        data = {source: rows} if rows else {}
        return json_reply({"success": True, "data": data, "creditsUsed": asked.cost})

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


def _body(page: SimPage, source: str) -> dict[str, Any]:
    if source == "images":
        return {"imageUrl": page.picture, "imageWidth": page.width, "imageHeight": page.height}
    return {"snippet": page.snippet, "date": "3 hours ago"} if source == "news" else {"description": page.snippet}

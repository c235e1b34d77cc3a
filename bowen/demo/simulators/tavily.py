"""A simulated Tavily."""

import math
from datetime import UTC, date, datetime, time
from email.utils import format_datetime
from typing import Any, ClassVar

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice

_SOME_UNLISTED = ("hong kong", "laos", "macao", "puerto rico")


class TavilySimulator(Simulator):
    kind = "tavily"
    reading_paths: ClassVar[tuple[str, ...]] = ("/extract", "/crawl", "/map")
    usage_path = "/usage"
    key_prefix = "tvly-"
    faults = {
        "invalid": (401, "Unauthorized: missing or invalid API key."),
        "spent": (432, "This request exceeds your plan's usage limit."),
    }

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require(len(call.query) <= 400, "Query is too long. The limit is 400 characters.")
        require_choice(body, "max_results", range(21))
        require_choice(body, "topic", ("general", "news", "finance"))
        require_choice(body, "search_depth", ("basic", "advanced", "fast", "ultra-fast"))
        require_choice(body, "time_range", ("day", "week", "month", "year"))
        dates = [date.fromisoformat(body[name]) for name in ("start_date", "end_date") if body.get(name)]
        require(not (dates and body.get("time_range")), "time_range cannot be set together with a date.")
        require(len(set(dates)) == len(dates), "start_date and end_date cannot be the same.")
        require_choice(body, "safe_search", (False,) if "fast" in body.get("search_depth", "") else (False, True))
        require(body.get("language") or not body.get("filter_by_language"), "filter_by_language needs language.")
        if country := body.get("country"):
            require(len(country) > 3 and country not in _SOME_UNLISTED, "country must be a name on the list.")
            require(body.get("topic", "general") == "general", "country needs the general topic.")
        include, exclude = body.get("include_domains") or [], body.get("exclude_domains") or []
        require(isinstance(include, list) and len(include) <= 300, "include_domains must list up to 300.")
        require(isinstance(exclude, list) and len(exclude) <= 150, "exclude_domains must list up to 150.")
        for domains in filter(None, (include, exclude)):
            require(any("." in domain for domain in domains), "All domains in the list are invalid.")
        depth = body.get("search_depth", "advanced" if body.get("auto_parameters") else "basic")
        cost = 2 if depth == "advanced" else 1
        count = int(body.get("max_results", 5))
        asked = SimQuery(call.query, count, include, exclude, body.get("topic", "general"), cost)
        return asked.between(body.get("start_date"), body.get("end_date"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        results = []
        for rank, page in enumerate(pages):
            result = {
                "title": page.title,
                "url": page.url,
                "content": page.snippet,
                "score": (95 - rank) / 100,
                "raw_content": "\n\n".join([page.snippet] * 4) if call.json.get("include_raw_content") else None,
            }
            if asked.topic == "news":
                result["published_date"] = format_datetime(datetime.combine(page.date, time(), UTC), True)
            results.append(result)
        pictured = pages[:5] if call.json.get("include_images") else []
        described = call.json.get("include_image_descriptions")
        images = [{"url": page.picture, "description": page.title} if described else page.picture for page in pictured]
        answered = pages and call.json.get("include_answer")
        document: dict[str, Any] = {
            "query": call.query,
            "answer": f"A simulated answer about {asked.text}." if answered else None,
            "images": images,
            "results": results,
            "response_time": 0.0,
            "request_id": f"simulated-{self.call_count}",
        }
        if call.json.get("include_usage"):
            document["usage"] = {"credits": asked.cost}
        return json_reply(document)

    def read_pages(self, call: SeenCall) -> tuple[SimReply, float]:
        body, operation = call.json, call.path.rpartition("/")[2]
        require_choice(body, "format", ("markdown", "text"))
        require_choice(body, "max_depth", range(1, 6))
        require_choice(body, "timeout", range(1, 61) if operation == "extract" else range(10, 151))
        document: dict[str, Any] = {"request_id": f"simulated-{self.call_count}"}
        if operation == "extract":
            urls = [body["urls"]] if isinstance(body["urls"], str) else body["urls"]
            require(len(urls) <= 20, "At most 20 URLs are allowed.")
            pages, cost = self.web.pages(urls), 0
            document["failed_results"] = [{"url": url, "error": "Not found"} for url in urls if url not in pages]
        else:
            pages = self.web.site(body["url"], body.get("limit", 50))
            cost = math.ceil(len(pages) / 10) * (2 if body.get("instructions") else 1)
        if operation == "map":
            document["results"] = list(pages)
        else:
            document["results"] = [{"url": url, "raw_content": text} for url, text in pages.items()]
            cost += math.ceil(len(pages) / 5) * (2 if body.get("extract_depth") == "advanced" else 1)
        return json_reply(document | ({"usage": {"credits": cost}} if body.get("include_usage") else {})), cost

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"detail": {"error": message}}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        account = {
            "current_plan": "Simulated",
            "plan_usage": used,
            "plan_limit": None if remaining is None else used + remaining,
            "paygo_usage": 0,
            "paygo_limit": None,
        }
        return json_reply({"key": {"usage": used, "limit": None}, "account": account})

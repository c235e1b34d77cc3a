"""Simulators for the providers that are defined by a declaration: `providers.presets`, and the generic `http` kind.

They are written from the vendors' API descriptions, independently of those declarations.
"""

import re
from dataclasses import replace
from math import ceil
from typing import Any, ClassVar
from xml.sax.saxutils import escape

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern

Fields = Any  # the JSON body, or else the parameters

# The form of Google's `hl`. Chinese needs its region, and Hebrew and Norwegian have older codes.
_GOOGLE_LANGUAGE = "(?!(zh|he|nb)$)[a-z]{2,3}|zh-(cn|tw)|pt-(br|pt)|es-419"


class PlainSimulator(Simulator):
    """Base class for simple search APIs, which differ from each other mostly in their field names."""

    count_field: ClassVar[str] = ""
    offset_field: ClassVar[str] = ""
    most: ClassVar[int] = 50
    # The API's field names for a result's title, URL, snippet and date. An empty name omits the field.
    names: ClassVar[tuple[str, str, str, str]] = ("title", "url", "snippet", "")

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        """Validates the fields other than query, count and offset, and returns `plain` with them applied."""
        return plain

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"results": rows}

    def read(self, call: SeenCall) -> SimQuery:
        fields = call.json or call.params
        count = int(fields.get(self.count_field, 10))
        require(1 <= count <= self.most, f"{self.count_field} is out of range.")
        return self.ask(fields, SimQuery(call.query, count, skipped=int(fields.get(self.offset_field, 0))))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        facts = ((page.title, page.url, page.snippet, page.date.isoformat()) for page in pages)
        rows = [{name: value for name, value in zip(self.names, each, strict=True) if name} for each in facts]
        return json_reply(self.wrap(rows, asked))


def _within(plain: SimQuery, include: Any, exclude: Any = None) -> SimQuery:
    return replace(plain, include=include or (), exclude=exclude or ())


class HttpSimulator(PlainSimulator):
    """An invented company wiki."""

    kind, method, search_paths, query_field, count_field, offset_field = "http", "GET", ("/find",), "q", "n", "offset"
    names = ("name", "link", "text", "edited")
    provider_fields = {
        "request": {
            "path": "/find",
            "params": {"q": "{query}", "n": "{max_results}", "offset": "{offset}"},
            "headers": {"Authorization": "Bearer {key}"},
        },
        "response": {"results": "data.docs", "title": "name", "url": "link", "snippet": "text", "published": "edited"},
    }

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"data": {"docs": rows}}


class OpenSearchSimulator(PlainSimulator):
    kind, search_paths, key_header, count_field, offset_field = "opensearch", ("/docs/_search",), "", "size", "from"
    query_field = "query.multi_match.query"
    names = ("title", "url", "content", "published")
    provider_fields = {"options": {"index": "docs"}}

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        hits = [{"_score": 1.0, "_source": row} for row in rows]
        return {"timed_out": False, "_shards": {"total": 2, "successful": 2, "failed": 0}, "hits": {"hits": hits}}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        if fault != "outage":
            return super().render_error(fault, status, message, wait)
        shards = {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": {"reason": message}}]}
        return json_reply({"timed_out": False, "_shards": shards, "hits": {"hits": []}})


class MeilisearchSimulator(PlainSimulator):
    kind, search_paths, key_header = "meilisearch", ("/indexes/docs/search",), ""
    query_field, count_field, offset_field = "q", "limit", "offset"
    names = ("title", "url", "content", "published")
    provider_fields = {"options": {"index": "docs"}}

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"hits": [row | {"_formatted": row} for row in rows]}


class MediaWikiSimulator(PlainSimulator):
    kind, method, search_paths, key_header = "mediawiki", "GET", ("/api.php",), ""
    query_field, count_field, offset_field = "gsrsearch", "gsrlimit", "gsroffset"
    names = ("title", "fullurl", "snippet", "timestamp")

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        # Reversed, because MediaWiki does not return pages in rank order; `index` holds the rank.
        pages = [row | {"index": index} for index, row in enumerate(rows, 1)][::-1]
        return {"batchcomplete": True} | ({"query": {"pages": pages}} if rows else {})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        codes = {
            "invalid": "mwoauth-invalid-authorization",
            "throttled": "ratelimited",
            "outage": "internal_api_error_DBQueryError",
            "refused": "badvalue",
        }
        if fault not in codes:
            return super().render_error(fault, status, message, wait)
        return json_reply({"error": {"code": codes[fault], "info": message}})


class SerpApiSimulator(PlainSimulator):
    kind, method, query_field, offset_field, key_param = "serpapi", "GET", "q", "start", "api_key"
    names = ("title", "link", "snippet", "date")
    faults = {"spent": (429, "Your account has run out of searches.")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_choice(fields, "safe", ("active", "off"))
        require_pattern(fields, "gl", "[a-z]{2}")
        require_pattern(fields, "hl", _GOOGLE_LANGUAGE)
        asked = replace(plain, topic="news" if fields.get("tbm") == "nws" else "general")
        return asked.with_operators().between(fields.get("tbs"), fields.get("tbs"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        section = "news_results" if asked.topic == "news" else "organic_results"
        return {section: rows} if rows else {"error": "Google hasn't returned any results for this query."}


class SearchApiSimulator(PlainSimulator):
    kind, method, search_paths, query_field = "searchapi", "GET", ("/api/v1/search",), "q"
    names = ("title", "link", "snippet", "date")
    faults = {"spent": (429, "You have used all of the searches for the month.")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_pattern(fields, "time_period", "last_(hour|day|week|month|year)")
        asked = replace(plain, skipped=(int(fields.get("page", 1)) - 1) * 10)
        return asked.with_operators().between(fields.get("time_period_min"), fields.get("time_period_max"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"organic_results": rows} if rows else {"error": "Google didn't return any results."}


class LinkupSimulator(PlainSimulator):
    kind, query_field, count_field = "linkup", "q", "maxResults"
    names = ("name", "url", "content", "")
    faults = {"spent": (429, "No credit is left.")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require(fields["depth"] in ("standard", "deep") and fields["outputType"] == "searchResults", "Bad depth.")
        return _within(plain, fields.get("includeDomains"), fields.get("excludeDomains"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"results": [row | {"type": "text", "favicon": ""} for row in rows]}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        code = {"spent": "INSUFFICIENT_FUNDS_CREDITS", "throttled": "TOO_MANY_REQUESTS"}.get(fault, "ERROR")
        return json_reply({"statusCode": status, "error": {"code": code, "message": message}}, status)


class YouSimulator(PlainSimulator):
    kind, search_paths, key_header, count_field = "you", ("/v1/search",), "x-api-key", "count"
    names = ("title", "url", "description", "page_age")

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_choice(fields, "offset", range(10))
        require_pattern(fields, "language", "(?!ZH$)[A-Z]{2}|EN-GB|PT-(BR|PT)|ZH-HAN[ST]")
        require_pattern(fields, "freshness", r"day|week|month|year|[\d-]{10}to[\d-]{10}")
        require(not (fields.get("include_domains") and fields.get("exclude_domains")), "Give one list of domains.")
        asked = _within(replace(plain, skipped=fields.get("offset", 0) * plain.count), fields.get("include_domains"))
        return asked.between(fields.get("freshness"), fields.get("freshness"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        section = "news" if "news" in asked.text.split() else "web"  # it judges the query's intent itself
        return {"results": {section: rows} if rows else {}, "metadata": {"query": asked.text}}


class ParallelSimulator(PlainSimulator):
    kind, search_paths, key_header, query_field = "parallel", ("/v1/search",), "x-api-key", "search_queries[0]"
    names = ("title", "url", "excerpts", "publish_date")

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_choice(fields, "mode", ("turbo", "fast", "basic", "advanced"))
        more = fields.get("advanced_settings", {})
        sources = more.get("source_policy", {})
        count = more.get("max_results", 10)
        thousandths = (1 if fields.get("mode") in ("turbo", "fast") else 5) + max(count - 10, 0)  # of a dollar
        asked = replace(plain, count=count, cost=thousandths / 5).between(sources.get("after_date"), None)
        lists = [sources.get(name, ()) for name in ("include_domains", "exclude_domains")]
        require(all("." in each for listed in lists for each in listed), "An ending starts with a period.")
        return _within(asked, *([each.removeprefix(".") for each in listed] for listed in lists))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"search_id": "1", "session_id": "1", "results": [row | {"excerpts": [row["excerpts"]]} for row in rows]}


class JinaSimulator(PlainSimulator):
    kind, search_paths, query_field, count_field, most = "jina", ("/",), "q", "num", 20
    names = ("title", "url", "description", "")

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_pattern(fields, "hl", _GOOGLE_LANGUAGE)
        return replace(plain, cost=ceil(plain.count / 10))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        if pages:
            return super().render(pages, asked, call)
        message = f"No search results available for query {asked.text}"
        return json_reply({"data": None, "code": 422, "status": 42206, "message": message}, 422)

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"code": 200, "status": 20000, "data": rows}


class KagiSimulator(PlainSimulator):
    kind, count_field, most = "kagi", "limit", 1024
    names = ("title", "url", "snippet", "time")
    faults = {"invalid": (400, "The token is not valid.")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_choice(fields, "workflow", ("search", "images", "videos", "news", "podcasts"))
        lens, filters = fields.get("lens", {}), fields.get("filters", {})
        asked = replace(plain, topic=fields.get("workflow", "search")).between(
            filters.get("after"), filters.get("before")
        )
        return _within(asked, lens.get("sites_included"), lens.get("sites_excluded"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"meta": {"ms": 1}, "data": {asked.topic: rows} if rows else {}}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        error = {"code": "general.invalid_token" if fault == "invalid" else "simulated", "message": message}
        return json_reply({"meta": {"ms": 1}, "data": None, "errors": [error]}, status)


class OllamaSimulator(PlainSimulator):
    kind, search_paths, count_field, most = "ollama", ("/api/web_search",), "max_results", 10
    names = ("title", "url", "content", "")


class ZhipuSimulator(PlainSimulator):
    kind, search_paths, query_field, count_field = "zhipu", ("/web_search",), "search_query", "count"
    names = ("title", "link", "content", "publish_date")
    faults = {"spent": (429, "余额不足")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require(len(plain.text) <= 70 and fields["search_engine"], "search_query is too long.")
        require_pattern(fields, "search_recency_filter", "one(Day|Week|Month|Year)|noLimit")
        return plain

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"search_result": rows}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"error": {"code": "1113" if fault == "spent" else "1000", "message": message}}, status)


class QianfanSimulator(PlainSimulator):
    kind, search_paths, query_field = "qianfan", ("/v2/ai_search/chat/completions",), "messages[-1].content"
    names = ("title", "url", "content", "date")
    faults = {"spent": (429, "The free quota for today is used up."), "refused": (200, "The request is not valid.")}

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require_choice(fields, "search_recency_filter", ("week", "month", "semiyear", "year"))
        used = plain.text.encode("gbk", "replace")[:72].decode("gbk", "ignore")  # two bytes for a Chinese character
        asked = replace(plain, text=used, count=fields["resource_type_filter"][0]["top_k"])
        return _within(asked, fields.get("search_filter", {}).get("match", {}).get("site"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        return {"request_id": "1", "references": [row | {"id": at, "web_anchor": ""} for at, row in enumerate(rows, 1)]}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        codes = {
            "invalid": 216003,
            "spent": "QUOTA_USER_DAILY_FREE",
            "throttled": "RATE_LIMIT_SEARCH_QPS",
            "refused": "InvalidArgument",
        }
        return json_reply({"requestId": "1", "code": codes.get(fault, "InternalError"), "message": message}, status)


class OpenAlexSimulator(PlainSimulator):
    kind, method, search_paths, query_field, count_field = "openalex", "GET", ("/works",), "search", "per-page"
    names = ("display_name", "doi", "abstract", "publication_date")

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        require(not re.search(r"[?*]", re.sub(r'"[^"]*"', "", plain.text)), "Wildcards need an exact search.")
        require(len(plain.text) <= 1500, "The search is too long.")
        asked = replace(plain, topic="academic", skipped=(int(fields.get("page", 1)) - 1) * plain.count)
        return asked.between(fields.get("filter"), fields.get("filter"))

    def wrap(self, rows: list[dict[str, Any]], asked: SimQuery) -> Any:
        for row in rows:
            places = row["abstract_inverted_index"] = {}
            for at, word in reversed(list(enumerate(row.pop("abstract").split()))):
                places.setdefault(word, []).append(at)
        return {"meta": {"count": len(rows)}, "results": rows}


class ArxivSimulator(PlainSimulator):
    kind, method, search_paths, key_header = "arxiv", "GET", ("/api/query",), ""
    query_field, count_field, offset_field = "search_query", "max_results", "start"

    def ask(self, fields: Fields, plain: SimQuery) -> SimQuery:
        text, operator = plain.text, r"\b(AND|OR|NOT|ANDNOT)\b"
        require(text.count('"') % 2 == 0 and text.count("(") == text.count(")"), "A quote or bracket is unmatched.")
        require(not re.search(f"^{operator}|{operator}$", text), "An operator lacks a term.")
        words = re.sub(f'all:|["()]|{operator}', " ", text).split()
        return replace(plain, text=" ".join(words), topic="academic")

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        entries = "".join(
            f"<entry><id>{escape(page.url)}</id><title>{escape(page.title)}</title>"
            f"<summary>\n  {escape(page.snippet)}\n</summary>"
            f"<published>{page.date}T00:00:00Z</published><updated>{page.date}T00:00:00Z</updated></entry>"
            for page in pages
        )
        feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
        return SimReply(200, feed.encode(errors="replace"), {"content-type": "application/atom+xml"})


PRESET_SIMULATORS = {each.kind: each for each in PlainSimulator.__subclasses__()}

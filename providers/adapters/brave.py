"""Brave's web, news and image search API, and its LLM Context endpoint, which gives extracts of the pages."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.languages import TRADITIONAL_CHINESE, closest
from providers.parsing.complaints import Complaint, read_complaint, seconds
from providers.parsing.dates import closed_range
from providers.parsing.markup import from_html, from_markdown
from providers.parsing.shapes import read_hits, read_image, text
from providers.query_text import OPERATOR_FILTERS
from providers.values import Endpoint, Found, Hit, Query

# Brave refuses the whole request for a value outside these lists.
_COUNTRIES = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB GR HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW
    US ZA
"""
_ISO_LANGUAGES = """
    ar bg bn ca cs da de el en en-gb es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl
    pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant
"""
_OTHER_TAGS = {"ja": "jp", "no": "nb", "pt": "pt-pt", "zh": "zh-hans"} | dict.fromkeys(TRADITIONAL_CHINESE, "zh-hant")
_LANGUAGES = {code: code for code in _ISO_LANGUAGES.split()} | _OTHER_TAGS
_MAX_HITS_OF_TOPIC = {"news": 50, "images": 200}
_OUTCOME_OF_CODE = {
    "SUBSCRIPTION_TOKEN_INVALID": Outcome.INVALID,
    "QUOTA_LIMITED": Outcome.SPENT,
    "USAGE_LIMIT_EXCEEDED": Outcome.SPENT,
}
_CONTEXT_PATH = "/res/v1/llm/context"
_CONTEXT_FILTERS = frozenset({"country", "language"})  # with any other, web search serves
# Twice the default size, at the same price, since Bowen picks the best passages itself.
_CONTEXT_SIZE = {"maximum_number_of_tokens": 16384, "maximum_number_of_snippets": 100}
_OUTSIDE_THE_PLAN = frozenset({"OPTION_NOT_IN_PLAN", "RESOURCE_NOT_ALLOWED"})


class _NoContext(Exception):
    """The key's plan, or a service in Brave's place, has no LLM Context. Brave does not bill a refused call."""


class Brave(Adapter):
    kind = "brave"
    label = "Brave"
    base_url = "https://api.search.brave.com"
    key_prefix = "BSA"
    key_page = "https://api-dashboard.search.brave.com/app/keys"
    price = 0.005
    max_query_chars = 400
    max_query_words = 50
    site_operators = True
    filters = OPERATOR_FILTERS | {"topic", "time_range", "start_date", "end_date", "country", "language", "safe_search"}
    topics = Adapter.topics | {"images"}
    max_page = 10

    def __init__(self) -> None:
        # By address and key. A key belongs to one plan, so an entry need not expire.
        self._without_context: LRUCache[tuple[str, str], bool] = LRUCache(10_000)

    def check_options(self, options: Mapping[str, Any]) -> None:
        if not isinstance(options.get("llm_context", True), bool):
            raise ValueError("llm_context must be true or false.")

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        if not query.with_content:
            return await super().search(query, endpoint, send)
        if self._may_use_context(query, endpoint):
            with suppress(_NoContext):
                return await super().search(query, endpoint, send)
            self._without_context[endpoint.base_url, endpoint.key] = True
        return await super().search(replace(query, with_content=False), endpoint, send)

    def _may_use_context(self, query: Query, endpoint: Endpoint) -> bool:
        if not endpoint.options.get("llm_context", True) or (endpoint.base_url, endpoint.key) in self._without_context:
            return False
        return query.page == 1 and self.filters.intersection(query.filters()) <= _CONTEXT_FILTERS

    async def fetch(self, call: Call, send: Send) -> Reply:
        reply = await send(call)
        if call.url.endswith(_CONTEXT_PATH) and _lacks_context(reply):
            if reply.headers.get("x-ratelimit-remaining", "").partition(",")[0] == "0":
                await asyncio.sleep(1)  # the older plans allow one call a second
            raise _NoContext
        return reply

    def last_page(self, query: Query) -> int:
        return 1 if query.topic == "images" else self.max_page

    def most_hits(self, query: Query) -> int:
        return _MAX_HITS_OF_TOPIC.get(query.topic, self.max_hits)

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = {}
        if query.topic == "images":
            obstacles = dict.fromkeys(("time_range", "start_date", "end_date"), "it takes no dates for images")
        if query.country and query.country not in _COUNTRIES.split():
            obstacles["country"] = f"{query.country} is not on its list"
        if query.language and not closest(query.language, _LANGUAGES):
            obstacles["language"] = f"{query.language} is not on its list"
        return obstacles

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params: dict[str, str | int] = {"q": query.text}
        if query.country:
            params["country"] = query.country
        if query.language:
            params["search_lang"] = closest(query.language, _LANGUAGES)
        headers, count = {"x-subscription-token": endpoint.key}, min(query.max_results, self.most_hits(query))
        if query.with_content:
            params |= {"maximum_number_of_urls": count, **_CONTEXT_SIZE}
            return Call("GET", endpoint.base_url + _CONTEXT_PATH, headers, params)
        params["count"] = count
        if query.page > 1:
            params["offset"] = query.page - 1  # it counts pages, not hits
        if query.safe_search:
            is_switch = query.topic == "images"  # image search has only strict and off
            params["safesearch"] = "strict" if is_switch and query.safe_search == "moderate" else query.safe_search
        if query.topic == "general":
            params |= {"result_filter": "web", "text_decorations": "false"}
        if query.time_range:
            params["freshness"] = f"p{query.time_range[0]}"
        elif query.start_date or query.end_date:
            params["freshness"] = "{}to{}".format(*closed_range(query))
        url = f"{endpoint.base_url}/res/v1/{'web' if query.topic == 'general' else query.topic}/search"
        return Call("GET", url, headers, params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("page_age"), query.today) or published(row.get("age"), query.today)
            return Hit(from_html(row.get("title")), row["url"], from_html(row.get("description")), day)

        document = reply.json()
        if "grounding" in document:
            rows, sources = document["grounding"].get("generic") or [], document.get("sources") or {}
            return Found(read_hits(rows, lambda row: _context_hit(row, sources.get(row["url"]) or {}, query)))
        web = document.get("web")
        rows = document.get("results") if web is None else web["results"]
        if rows is None and (document.get("type") in ("search", "news", "images") or "query" in document):
            return Found([])
        return Found(read_hits(rows, _image_hit if query.topic == "images" else read))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        for code in complaint.codes & _OUTCOME_OF_CODE.keys():
            error.outcome = _OUTCOME_OF_CODE[code]
        if error.retry_after is not None:
            return
        # Each header lists the per-second window, then the monthly one, where a limit of 0 means none.
        this_second, _, this_month = reply.headers.get("x-ratelimit-reset", "").partition(",")
        monthly_limit = reply.headers.get("x-ratelimit-limit", "").partition(",")[2].strip()
        if error.outcome is Outcome.THROTTLED:
            error.retry_after = seconds(this_second)
        elif error.outcome is Outcome.SPENT and monthly_limit != "0":
            error.retry_after = seconds(this_month)


def _lacks_context(reply: Reply) -> bool:
    if not 400 <= reply.status < 500:
        return False
    complaint = read_complaint(reply)
    is_forbidden = reply.status == 403 and not complaint.is_web_page and not complaint.codes & _OUTCOME_OF_CODE.keys()
    return reply.status == 404 or is_forbidden or bool(complaint.codes & _OUTSIDE_THE_PLAN)


def _context_hit(row: Any, source: Any, query: Query) -> Hit:
    extracts = list(filter(text, row.get("snippets") or ()))
    days = (published(age, query.today) for age in source.get("age") or ())  # one day, written in several ways
    snippet, content = from_markdown(next(iter(extracts), "")), "\n\n".join(extracts) or None
    return Hit(from_html(row.get("title")), row["url"], snippet, next(filter(None, days), None), content)


def _image_hit(row: Any) -> Hit:
    full, thumbnail = row["properties"], row.get("thumbnail") or {}
    image = read_image(full["url"], thumbnail.get("src"), full.get("width"), full.get("height"))
    return Hit(from_html(row.get("title")), row["url"], image=image)

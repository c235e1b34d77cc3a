"""Tavily's API: search, extract, crawl and map."""

import math
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache
from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.countries import name_of
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint
from providers.parsing.markup import from_markdown
from providers.parsing.shapes import MAX_HITS, amount, as_list, read_hits, text, without_empty
from providers.reading import Failure, Page, Read, Reading
from providers.relay.loops import VIA
from providers.values import Balance, Endpoint, Found, Hit, Image, Query

# Tavily refuses the whole search for any other country.
_COUNTRIES = """
    AD AE AF AL AM AO AR AT AU AZ BA BB BD BE BF BG BH BI BJ BN BO BR BS BT BW BY BZ CA CF CG CH CL CM CN CO CR
    CU CV CY CZ DE DJ DK DO DZ EC EE EG ER ES ET FI FJ FR GA GB GE GH GM GN GQ GR GT HN HR HT HU ID IE IL IN IQ
    IR IS IT JM JO JP KE KG KH KM KP KR KW KZ LB LI LK LR LS LT LU LV LY MA MC MD ME MG MK ML MM MN MR MT MU MV
    MW MX MY MZ NA NE NG NI NL NO NP NZ OM PA PE PG PH PK PL PT PY QA RO RS RU RW SA SD SE SG SI SK SN SO SS SV
    SY TD TG TH TJ TM TN TR TT TW TZ UA UG US UY UZ VE VN YE ZA ZM ZW
"""
# Where the everyday English name is not the one in ISO 3166.
_COUNTRY_NAMES = {"BN": "brunei", "CV": "cape verde", "CZ": "czech republic", "RU": "russia", "TR": "turkey"}
# Fields that were validated and priced, so the caller's extra fields may not override them.
_PRICED = ("url", "urls", "limit", "max_depth", "instructions")
_SAME_NAMES = ("topic", "search_depth", "time_range", "exclude_domains")  # filters that it takes as they are


class TavilySearch(Adapter):
    """Tavily's search, which its free tier and its relays offer too."""

    base_url = "https://api.tavily.com"
    max_query_chars = 400
    filters = frozenset(
        {"topic", "search_depth", "time_range", "start_date", "end_date", "country", "language"}
        | {"include_domains", "include_paths", "exclude_domains", "include_answer", "safe_search"}
    )
    max_domains = {"include_domains": 300, "exclude_domains": 150}
    takes_extras = True
    errors = {432: Outcome.SPENT, 433: Outcome.SPENT}

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = super().obstacles(query)
        if query.country and (topic := query.extras.get("topic", query.topic)) != "general":
            obstacles["country"] = f"it takes none for {topic}"
        elif query.country and not _country_name(query.country):
            obstacles["country"] = f"{query.country} is not on its list"
        if query.safe_search == "moderate":
            obstacles["safe_search"] = "it has only strict"
        elif query.safe_search == "strict" and (depth := query.extras.get("search_depth")) in ("fast", "ultra-fast"):
            obstacles["safe_search"] = f"it has none at depth {depth}"
        return obstacles

    def credits(self, query: Query) -> float:
        depth = query.extras.get("search_depth")
        may_choose = query.extras.get("auto_parameters") and not depth
        return 2 if may_choose or "advanced" in (query.search_depth, depth) else 1

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {"include_published_date": True, **search_body(query), "include_usage": True}
        return Call("POST", f"{endpoint.base_url}/search", endpoint.bearer, json=body)

    def parse(self, reply: Reply, query: Query) -> Found:
        document = reply.json()
        rows = document.get("results")
        hits = [] if rows is None and "query" in document else read_hits(rows, lambda row: read_hit(row, query))
        answer, credits = text(document.get("answer")) or None, amount(document, "usage", "credits")
        return Found(hits, answer, search_notes(query), credits, images=read_images(document))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        # 432 stands for both the key's own cap and the plan's; only the wording differs.
        error.key_only = reply.status == 432 and "key's" in complaint.message


class Tavily(TavilySearch):
    kind = "tavily"
    label = "Tavily"
    operations = frozenset({"search", "extract", "crawl", "map"})
    key_prefix = "tvly-"
    key_page = "https://app.tavily.com"
    price = 0.008
    check_interval = 120.0  # half the usage endpoint's limit of 10 calls in 10 minutes
    shows_balance = True

    def reading_credits(self, reading: Reading) -> float:
        return _reading_credits(reading, len(reading.urls) if reading.operation == "extract" else reading.limit)

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        body: dict[str, Any]
        if reading.operation == "extract":
            body = {"urls": reading.urls, "timeout": min(max(int(reading.seconds), 1), 60)}
        else:
            body = {"url": reading.url, "max_depth": reading.max_depth, "limit": reading.limit}
            body["timeout"] = min(max(int(reading.seconds), 10), 150)
            paths = {"select_paths": reading.paths.include, "exclude_paths": reading.paths.exclude}
            body |= without_empty({"instructions": reading.instructions, **paths})
            # Tavily's default max_breadth of 20 would stop a shallow crawl or map short of its limit.
            body = {"allow_external": False, "max_breadth": min(max(reading.limit, 20), 500)} | body
        body |= {name: value for name, value in _passed_on(reading.extras).items() if name not in _PRICED}
        if reading.operation != "map":
            body["format"] = reading.format
        body["include_usage"] = True

        def parse(reply: Reply) -> Read:
            document = reply.json()
            pages = [
                Page(row)
                if isinstance(row, str)
                else Page(text(row["url"]), text(row.get("title")), text(row.get("raw_content")))
                for row in document["results"]
            ]
            failed = [Failure(text(row["url"]), text(row.get("error"))) for row in document.get("failed_results") or ()]
            credits = amount(document, "usage", "credits")
            credits = _reading_credits(reading, len(pages)) if credits is None else credits
            notes = [] if reading.sitemap == "include" else ["Tavily could not apply sitemap."]
            return Read(pages, failed, notes, credits=credits, in_format=True, paths_applied=True)

        url = f"{endpoint.base_url}/{reading.operation}"
        return await self.parse_or_raise(await send(Call("POST", url, endpoint.bearer, json=body)), parse)

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/usage", endpoint.bearer)

    def parse_check(self, reply: Reply) -> Balance:
        document = reply.json()
        key, account = document["key"], document.get("account")
        plan, paygo = _left(account, "plan_"), _left(account, "paygo_")
        if plan is None or (paygo is None and amount(account, "paygo_usage")):
            on_account = None  # no plan limit, or paying as it goes with no cap
        else:
            on_account = plan + (paygo or 0)
        limits = [left for left in (_left(key, ""), on_account) if left is not None]
        return Balance(min(limits, default=None), amount(key, "usage"))


def search_body(query: Query) -> dict[str, Any]:
    body = _passed_on(query.extras) | {"query": query.text, "max_results": min(query.max_results, 20)}
    body |= {name: getattr(query, name) for name in query.filters() if name in _SAME_NAMES}
    if query.include_domains:
        body["include_domains"] = query.included_sites
    if query.include_answer:
        body["include_answer"] = body.get("include_answer") or True
    if query.safe_search:
        body["safe_search"] = query.safe_search == "strict"
    if query.with_content:
        body["include_raw_content"] = True
    if _days_say_it(query):
        body.pop("time_range", None)
        body.pop("start_date", None)
    else:
        for name, day in (("start_date", query.start_date), ("end_date", _end_date(query))):
            if day:
                body[name] = day.isoformat()
                # Tavily refuses a relative range beside a date.
                body.pop("days", None)
                body.pop("time_range", None)
    if query.country:
        body["country"] = _country_name(query.country)
    if query.language:
        body["language"] = _language(query.language)
        body.setdefault("filter_by_language", True)
    return body


def read_hit(row: Any, query: Query) -> Hit:
    return Hit(
        text(row.get("title")),
        row["url"],
        from_markdown(row.get("content")),
        published(row.get("published_date"), query.today),
        text(row.get("raw_content")) or None,
        amount(row, "score"),
    )


def read_images(document: Any) -> list[Image]:
    """The reply's images. Tavily lists each as a URL, or as an object if descriptions were asked for."""
    rows = [row if isinstance(row, dict) else {"url": row} for row in as_list(document.get("images"))[:MAX_HITS]]
    return [Image(row["url"], description=text(row.get("description")) or None) for row in rows if text(row.get("url"))]


def search_notes(query: Query) -> list[str]:
    widened = _end_date(query) != query.end_date
    return ["Tavily takes no range of one day, so it was asked for the next day too."] if widened else []


def _end_date(query: Query) -> date | None:
    """The end date to send. It is a day later for a one-day range, which Tavily refuses."""
    if query.end_date and query.start_date == query.end_date < date.max:
        return query.end_date + timedelta(days=1)
    return query.end_date


def _language(tag: str) -> str:
    """The language tag as Tavily takes it: a plain ISO 639-1 code, or `zh-cn`."""
    return "zh-cn" if tag.startswith(("zh-cn", "zh-hans")) else tag.partition("-")[0]


def _passed_on(extras: Mapping[str, Any]) -> dict[str, Any]:
    """The caller's extra fields, without `api_key` and the loop-detection field, which are meant for Bowen."""
    return {name: value for name, value in extras.items() if name not in ("api_key", VIA)}


def _days_say_it(query: Query) -> bool:
    """Whether the query's date filter only restates the caller's `days`, so that Tavily can be sent `days` alone.

    That date filter is there for the providers that have no such field.
    """
    days = query.extras.get("days")
    if type(days) is not int or query.topic != "news" or query.end_date or not 0 < days <= 36500:
        return False
    return query.since == query.today - timedelta(days=days)


def _reading_credits(reading: Reading, pages: int) -> float:
    extracting = math.ceil(pages / 5) * (2 if reading.extras.get("extract_depth") == "advanced" else 1)
    mapping = math.ceil(pages / 10) * (2 if reading.instructions else 1)
    return {"extract": extracting, "map": mapping, "crawl": mapping + extracting}[reading.operation]


def _left(usage: Any, prefix: str) -> float | None:
    limit = amount(usage, f"{prefix}limit")
    return None if limit is None else max(limit - (amount(usage, f"{prefix}usage") or 0), 0)


@cache
def _country_name(code: str) -> str | None:
    return _COUNTRY_NAMES.get(code) or name_of(code) if code in _COUNTRIES.split() else None

"""Tavily's search API."""

from functools import cache
from typing import Any

from providers.adapter import Adapter
from providers.complaints import Complaint
from providers.dates import published
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.markup import from_markdown
from providers.shapes import amount, read_hits, text
from providers.values import Balance, Endpoint, Found, Hit, Query

# Where the everyday English name is not the one in ISO 3166.
_COUNTRY_NAMES = {"BN": "brunei", "CV": "cape verde", "CZ": "czech republic", "RU": "russia", "TR": "turkey"}


class Tavily(Adapter):
    kind = "tavily"
    label = "Tavily"
    base_url = "https://api.tavily.com"
    key_prefix = "tvly-"
    key_page = "https://app.tavily.com"
    price = 0.008
    max_query_chars = 400
    filters = frozenset(
        {"topic", "search_depth", "time_range", "start_date", "end_date", "country", "language"}
        | {"include_domains", "exclude_domains", "include_answer"}
    )
    errors = {432: Outcome.SPENT, 433: Outcome.SPENT}
    check_interval = 120.0  # half of its allowance of ten calls in ten minutes

    def obstacles(self, query: Query) -> dict[str, str]:
        if query.country and query.topic != "general":
            return {"country": "it takes none for news"}
        if query.country and not _country_name(query.country):
            return {"country": f"it has no name for {query.country}"}
        return {}

    def credits(self, query: Query) -> float:
        depth = query.extras.get("search_depth")
        return 2 if "advanced" in (query.search_depth, depth) or query.extras.get("auto_parameters") else 1

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body: dict[str, Any] = {"include_published_date": True, **query.extras, "include_usage": True}
        body.pop("api_key", None)  # a caller's credential is for Bowen
        body["query"] = query.text
        body["max_results"] = min(query.max_results, 20)
        for name in query.filters():  # Bowen's filters have Tavily's names
            body[name] = getattr(query, name)
        for name in ("start_date", "end_date"):
            if day := getattr(query, name):
                body[name] = day.isoformat()
                # Tavily refuses a relative range beside a date.
                body.pop("days", None)
                body.pop("time_range", None)
        if query.country:
            body["country"] = _country_name(query.country)
        if query.language:
            body["language"] = query.language.partition("-")[0]
            body.setdefault("filter_by_language", True)
        return Call("POST", f"{endpoint.base_url}/search", _headers(endpoint), json=body)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            return Hit(
                text(row.get("title")),
                row["url"],
                from_markdown(row.get("content")),
                published(row.get("published_date"), query.today),
                text(row.get("raw_content")) or None,
            )

        document = reply.json()
        rows = document.get("results")
        hits = [] if rows is None and "query" in document else read_hits(rows, read)
        return Found(hits, text(document.get("answer")) or None, credits=amount(document, "usage", "credits"))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        # 432 stands for both the key's own cap and the plan's; only the wording differs.
        error.key_only = reply.status == 432 and "key's" in complaint.message

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/usage", _headers(endpoint))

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


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"authorization": f"Bearer {endpoint.key}"}


def _left(figures: Any, prefix: str) -> float | None:
    limit = amount(figures, f"{prefix}limit")
    return None if limit is None else max(limit - (amount(figures, f"{prefix}usage") or 0), 0)


@cache
def _country_name(code: str) -> str | None:
    import pycountry  # slow to load, and most searches name no country

    country = pycountry.countries.get(alpha_2=code)
    if country is None:
        return None
    name: str = _COUNTRY_NAMES.get(code) or getattr(country, "common_name", country.name).lower()
    # What is left with a comma or an accent is a catalogue entry, which Tavily would refuse.
    return name if name.isascii() and name.replace(" ", "").isalpha() else None

"""Firecrawl's API, version 2."""

import math
import re
from datetime import UTC, datetime
from typing import Any

from providers.adapter import Adapter
from providers.adapters.firecrawl_reading import FirecrawlReader
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint, read_complaint
from providers.parsing.dates import google_range, published
from providers.parsing.markup import from_markdown
from providers.parsing.retry_after import seconds
from providers.parsing.shapes import amount, read_hits, text
from providers.reading import Read, Reading
from providers.values import Balance, Endpoint, Found, Hit, Query

_WAIT = re.compile(r"retry after ([\d.]+) ?s", re.IGNORECASE)


class Firecrawl(Adapter):
    kind = "firecrawl"
    label = "Firecrawl"
    base_url = "https://api.firecrawl.dev"
    operations = frozenset({"search", "extract", "crawl", "map"})
    key_prefix = "fc-"
    key_page = "https://www.firecrawl.dev/app/api-keys"
    price = 0.0032
    max_query_chars = 500
    filters = frozenset(
        {"topic", "time_range", "start_date", "end_date", "include_domains", "exclude_domains", "country"}
    )
    errors = {404: Outcome.REFUSED}
    check_interval = 60.0
    shows_balance = True

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = {}
        if query.topic == "news":
            obstacles = dict.fromkeys(("time_range", "start_date", "end_date"), "it takes no dates for news")
        if query.include_domains:
            obstacles["exclude_domains"] = "it takes only one list of domains"
        return obstacles

    def credits(self, query: Query) -> float:
        return 2 * math.ceil(query.max_results / 10)

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "query": query.text,
            "limit": query.max_results,
            "sources": [{"type": _source(query)}],
            "tbs": google_range(query),
            "includeDomains": query.include_domains,
            "excludeDomains": query.exclude_domains,
            "country": query.country,
        }
        given = {name: value for name, value in body.items() if value}
        return Call("POST", f"{endpoint.base_url}/v2/search", _headers(endpoint), json=given)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            snippet = from_markdown(row.get("description") or row.get("snippet"))
            day = published(row.get("date"), query.today)
            return Hit(text(row.get("title")), row["url"], snippet, day, text(row.get("markdown")) or None)

        document = reply.json()
        if document.get("success") is False:
            raise ProviderError(Outcome.OUTAGE, read_complaint(reply).summary)
        rows = document["data"]  # a list in version 1, and on older self-hosted servers
        if isinstance(rows, dict):
            rows = rows[_source(query)] if any(rows.values()) else []
        return Found(read_hits(rows, read), credits=amount(document, "creditsUsed"))

    def reading_credits(self, reading: Reading) -> float:
        return {"extract": len(reading.urls), "crawl": reading.limit, "map": 1}[reading.operation]

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        reader = FirecrawlReader(self, reading, endpoint, send)
        return await {"extract": reader.extract, "crawl": reader.crawl, "map": reader.map}[reading.operation]()

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if error.retry_after is None and (wait := _WAIT.search(complaint.message)):
            error.retry_after = seconds(wait[1])

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/v2/team/credit-usage", _headers(endpoint))

    def parse_check(self, reply: Reply) -> Balance:
        figures = reply.json()["data"]
        # Top-ups count in what remains, so the plan's size does not tell what was used.
        return Balance(amount(figures, "remainingCredits"), resets_at=_moment(figures.get("billingPeriodEnd")))


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"authorization": f"Bearer {endpoint.key}"}


def _source(query: Query) -> str:
    return "news" if query.topic == "news" else "web"


def _moment(value: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

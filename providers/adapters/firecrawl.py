"""Firecrawl's API, version 2."""

import math
import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.adapters.firecrawl_reading import FirecrawlReader
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint, read_complaint, seconds
from providers.parsing.dates import google_range
from providers.parsing.markup import from_markdown
from providers.parsing.shapes import amount, read_hits, read_image, text, without_empty
from providers.query_text import OPERATOR_FILTERS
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
    filters = OPERATOR_FILTERS | {"topic", "time_range", "start_date", "end_date", "country", "safe_search"}
    topics = Adapter.topics | {"images", "academic"}
    max_hits = 100
    errors = {404: Outcome.REFUSED}
    check_interval = 60.0
    shows_balance = True

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = {}
        if _source(query) != "web":
            obstacles = dict.fromkeys(("time_range", "start_date", "end_date"), f"it takes no dates for {query.topic}")
        if query.include_domains and _sites_fit_fields(query):
            obstacles["exclude_domains"] = "it takes only one list of domains"
        return obstacles

    def operators(self, query: Query) -> frozenset[str]:
        return frozenset({"filetypes"}) if _sites_fit_fields(query) else OPERATOR_FILTERS

    def credits(self, query: Query) -> float:
        return 2 * math.ceil(min(query.max_results, self.max_hits) / 10)

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        try:
            return await super().search(query, endpoint, send)
        except ProviderError as error:
            if error.outcome is not Outcome.REFUSED or not _is_safe(query):
                raise
        # Retry without safe search: older self-hosted servers refuse unknown fields, and some apps always ask for it.
        found = await super().search(replace(query, safe_search=None), endpoint, send)
        found.notes.append(self._note("safe_search", "this server refuses it"))
        return found

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "query": query.text,
            "limit": min(query.max_results, self.max_hits),
            "sources": [{"type": _source(query)}],
            "tbs": google_range(query),
            "categories": query.topic == "academic" and [{"type": "research"}],
            "country": query.country,
            "safe": _is_safe(query),
        }
        if _sites_fit_fields(query):
            body |= {"includeDomains": query.include_domains, "excludeDomains": query.exclude_domains}
        return Call("POST", f"{endpoint.base_url}/v2/search", endpoint.bearer, json=without_empty(body))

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
        hits = read_hits(rows, _image_hit if query.topic == "images" else read)
        return Found(hits, credits=amount(document, "creditsUsed"))

    def reading_credits(self, reading: Reading) -> float:
        return {"extract": len(reading.urls), "crawl": reading.limit, "map": 1}[reading.operation]

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        reader = FirecrawlReader(self, reading, endpoint, send)
        return await {"extract": reader.extract, "crawl": reader.crawl, "map": reader.map}[reading.operation]()

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if error.retry_after is None and (wait := _WAIT.search(complaint.message)):
            error.retry_after = seconds(wait[1])

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/v2/team/credit-usage", endpoint.bearer)

    def parse_check(self, reply: Reply) -> Balance:
        usage = reply.json()["data"]
        # `used` stays unknown: the remaining credits include top-ups, so it cannot be derived from the plan's size.
        return Balance(amount(usage, "remainingCredits"), resets_at=_moment(usage.get("billingPeriodEnd")))


def _source(query: Query) -> str:
    return query.topic if query.topic in ("news", "images") else "web"


def _is_safe(query: Query) -> bool:
    return query.safe_search in ("moderate", "strict")


def _sites_fit_fields(query: Query) -> bool:
    """Whether the site filters can go in Firecrawl's domain lists, instead of site: operators.

    The lists refuse a path, or a bare suffix such as `gov`. The operator accepts both.
    """
    domains = query.include_domains + query.exclude_domains
    return not (query.include_paths or query.exclude_paths) and all("." in domain for domain in domains)


def _image_hit(row: Any) -> Hit:
    image = read_image(row["imageUrl"], None, row.get("imageWidth"), row.get("imageHeight"))
    return Hit(text(row.get("title")), row["url"], image=image)


def _moment(value: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

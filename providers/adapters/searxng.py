"""A SearXNG instance of the operator's own."""

from typing import Any

from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.dates import published
from providers.parsing.shapes import read_hits, text
from providers.query_text import quote_bangs
from providers.values import Endpoint, Found, Hit, Query


class SearXNG(Adapter):
    kind = "searxng"
    label = "SearXNG"
    needs_key = False
    notice = "The instance must list json under search.formats, and its limiter must let Bowen through."
    site_operators = True
    filters = frozenset({"topic", "time_range", "include_domains", "exclude_domains", "language"})

    def credits(self, query: Query) -> float:
        return 0

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params = {"q": quote_bangs(query.text), "format": "json", "categories": query.topic}
        if query.time_range:
            params["time_range"] = query.time_range
        if query.language:
            language, _, region = query.language.partition("-")
            region = {"hans": "cn", "hant": "tw"}.get(region, region)
            params["language"] = f"{language}-{region.upper()}" if len(region) == 2 else language
        return Call("GET", f"{endpoint.base_url}/search", params=params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("publishedDate"), query.today)
            return Hit(text(row.get("title")), row["url"], text(row.get("content")), day)

        document = reply.json()
        hits = read_hits(document["results"], read)
        if not hits and document.get("unresponsive_engines"):
            raise ProviderError(Outcome.OUTAGE, "it found nothing, and some of its engines did not answer")
        return Found(hits)

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if reply.status == 403:
            error.outcome = Outcome.OUTAGE
            error.message = "HTTP 403: JSON output seems to be off; add json to search.formats in settings.yml"

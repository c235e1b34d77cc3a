"""Exa's API: search and contents."""

from datetime import UTC, datetime
from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint
from providers.parsing.markup import from_markdown, one_line
from providers.parsing.shapes import amount, as_list, read_hits, text, without_empty
from providers.query_text import SITE_FILTERS
from providers.reading import Failure, Page, Read, Reading
from providers.values import Balance, Endpoint, Found, Hit, Query

_SNIPPET_CHARS = 600
_CATEGORIES = {"news": "news", "academic": "publication"}
_MAX_CRAWL_MILLISECONDS = 90_000


class Exa(Adapter):
    kind = "exa"
    label = "Exa"
    base_url = "https://api.exa.ai"
    operations = frozenset({"search", "extract"})
    key_page = "https://dashboard.exa.ai/api-keys"
    price = 0.007  # Exa bills in dollars; a credit here is one search of up to ten results
    filters = SITE_FILTERS | {"topic", "time_range", "start_date", "end_date", "country", "safe_search"}
    topics = Adapter.topics | {"academic"}
    max_hits = 100
    check_interval = 300.0

    def obstacles(self, query: Query) -> dict[str, str]:
        return {"exclude_domains": "it takes only one list of domains"} if query.include_domains else {}

    def credits(self, query: Query) -> float:
        # Each result after the tenth costs 1/7 credit.
        return 1 + max(min(query.max_results, self.max_hits) - 10, 0) / 7

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "query": query.text,
            "numResults": min(query.max_results, self.max_hits),
            "type": "auto",
            "contents": {"highlights": {"maxCharacters": _SNIPPET_CHARS}},  # else hits have no text at all
            "category": _CATEGORIES.get(query.topic),
            "startPublishedDate": query.since and f"{query.since}T00:00:00.000Z",
            "endPublishedDate": query.end_date and f"{query.end_date}T23:59:59.999Z",
            "includeDomains": query.included_sites,
            "excludeDomains": query.excluded_sites,
            "moderation": query.safe_search in ("moderate", "strict"),
            "userLocation": query.country,
        }
        return Call("POST", f"{endpoint.base_url}/search", {"x-api-key": endpoint.key}, json=without_empty(body))

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            passages = filter(None, map(text, as_list(row.get("highlights"))))
            snippet = " … ".join(passages) or text(row.get("summary")) or text(row.get("text"))[:_SNIPPET_CHARS]
            day = published(row.get("publishedDate"), query.today)
            snippet = one_line(from_markdown(snippet))
            return Hit(text(row.get("title")), row["url"], snippet, day, score=amount(row, "score"))

        document = reply.json()
        return Found(read_hits(document["results"], read), cost=amount(document, "costDollars", "total"))

    def reading_credits(self, reading: Reading) -> float:
        return len(reading.urls) / 7  # a page costs a seventh of a search

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        def parse(reply: Reply) -> Read:
            document = reply.json()
            # The id is the URL as it was asked for.
            pages = [
                Page(
                    text(row["id"] if row.get("id") in reading.urls else row["url"]),
                    text(row.get("title")),
                    text(row.get("text")),
                    author=one_line(text(row.get("author")))[:300] or None,
                    published=published(row.get("publishedDate"), datetime.now(UTC).date()),
                )
                for row in document["results"]
            ]
            failed = [
                Failure(text(row["id"]), _cause(row.get("error") or {}))
                for row in document.get("statuses") or ()
                if row.get("status") != "success"
            ]
            return Read(pages, failed, credits=len(pages) / 7, cost=amount(document, "costDollars", "total"))

        milliseconds = min(max(round(reading.seconds * 900), 1000), _MAX_CRAWL_MILLISECONDS)
        body = {"urls": reading.urls, "text": True, "livecrawlTimeout": milliseconds}
        call = Call("POST", f"{endpoint.base_url}/contents", {"x-api-key": endpoint.key}, json=body)
        return await self.parse_or_raise(await send(call), parse)

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if "TEAM_BLOCKED" in complaint.codes:
            error.outcome = Outcome.INVALID
        elif "X402_PAYMENT_REQUIRED" in complaint.codes:
            error.outcome = Outcome.OUTAGE
            error.message = "HTTP 402: no key reached Exa; a proxy may be dropping the x-api-key header"
        error.key_only = "API_KEY_BUDGET_EXCEEDED" in complaint.codes

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/websets/v0/teams/me", {"x-api-key": endpoint.key})

    def parse_check(self, reply: Reply) -> Balance:
        if not isinstance(reply.json(), dict):
            raise TypeError("the team is not an object")
        return Balance()


def _cause(error: Any) -> str:
    status = amount(error, "httpStatusCode")
    return f"HTTP {status:.0f}" if status else text(error.get("tag")) or "the page could not be fetched"

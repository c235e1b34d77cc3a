"""Perplexity's Search API."""

from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.dates import american
from providers.parsing.markup import from_markdown
from providers.parsing.shapes import read_hits, text, without_empty
from providers.values import Endpoint, Found, Hit, Query


class Perplexity(Adapter):
    kind = "perplexity"
    label = "Perplexity"
    base_url = "https://api.perplexity.ai"
    key_prefix = "pplx-"
    key_page = "https://www.perplexity.ai/account/api"
    price = 0.005
    max_domains = {"include_domains": 20, "exclude_domains": 20}
    filters = frozenset(
        {"time_range", "start_date", "end_date", "include_domains", "exclude_domains", "country", "language"}
    )

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = super().obstacles(query)
        if query.include_domains and "include_domains" not in obstacles:
            obstacles["exclude_domains"] = "it takes only one list of domains"
        if query.language and len(query.language.partition("-")[0]) != 2:
            obstacles["language"] = "it takes only two-letter codes"
        return obstacles

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "query": query.text,
            "max_results": min(query.max_results, self.max_hits),
            "search_context_size": "low",  # the default makes each snippet pages long
            "search_domain_filter": query.include_domains or [f"-{name}" for name in query.exclude_domains],
            "search_recency_filter": query.time_range,
            "search_after_date_filter": query.start_date and american(query.start_date),
            "search_before_date_filter": query.end_date and american(query.end_date),
            "country": query.country,
            "search_language_filter": query.language and [query.language.partition("-")[0]],
        }
        return Call("POST", f"{endpoint.base_url}/search", endpoint.bearer, json=without_empty(body))

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("date"), query.today)
            return Hit(text(row.get("title")), row["url"], from_markdown(row.get("snippet")), day)

        return Found(read_hits(reply.json()["results"], read))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if "insufficient_quota" in complaint.codes:  # an empty balance comes as a 401
            error.outcome = Outcome.SPENT

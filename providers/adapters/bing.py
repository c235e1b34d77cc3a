"""The Bing Web Search API, version 7, and services that copy it."""

from typing import Any
from urllib.parse import quote_plus

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.dates import closed_range
from providers.parsing.markup import from_html
from providers.parsing.shapes import read_hits, read_image
from providers.query_text import OPERATOR_FILTERS
from providers.values import Endpoint, Found, Hit, Query

_ENCODED_QUERY_CHARS = 1700  # a URL's limit of 2,048 characters, less the host and the other parameters


class Bing(Adapter):
    kind = "bing"
    label = "Bing API"
    base_url = "https://api.bing.microsoft.com"
    key_page = "https://portal.azure.com"
    notice = "Microsoft retired this API on 11 August 2025. It works only with a compatible service's address."
    max_query_chars = _ENCODED_QUERY_CHARS
    site_operators = True
    filters = OPERATOR_FILTERS | {"time_range", "start_date", "end_date", "country", "language", "safe_search"}
    topics = Adapter.topics | {"images"}
    max_page = 10
    max_hits = 50

    def obstacles(self, query: Query) -> dict[str, str]:
        if query.topic != "images":
            return {}
        dates = ["start_date", "end_date", *(["time_range"] if query.time_range == "year" else [])]
        return dict.fromkeys(dates, "it takes only the last day, week or month for images")

    def room(self, query: Query) -> int:
        # The limit is on the encoded URL, in which one Chinese character takes nine.
        left = _ENCODED_QUERY_CHARS
        for position, character in enumerate(query.text):
            left -= len(quote_plus(character))
            if left < 0:
                return position
        return len(query.text) + left // 2  # site: operators also grow when encoded

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        count = min(query.max_results, self.max_hits)
        params: dict[str, str | int] = {"q": query.text, "count": count}
        if query.topic != "images":
            params["responseFilter"] = "Webpages"
        if query.page > 1:
            params["offset"] = (query.page - 1) * count
        if query.safe_search:
            params["safeSearch"] = query.safe_search.capitalize()
        if query.time_range and query.time_range != "year":
            params["freshness"] = query.time_range.capitalize()
        elif query.since or query.end_date:
            params["freshness"] = "{}..{}".format(*closed_range(query))
        headers = {"ocp-apim-subscription-key": endpoint.key}
        if query.country and query.language:
            params["mkt"] = f"{query.language.partition('-')[0]}-{query.country}"
        elif query.country:
            params["cc"] = query.country
            headers["accept-language"] = "en"  # Bing requires this header with cc
        if query.language:
            params["setLang"] = query.language
        path = "images/search" if query.topic == "images" else "search"
        return Call("GET", f"{endpoint.base_url}/v7.0/{path}", headers, params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("datePublished"), query.today)
            return Hit(from_html(row.get("name")), row["url"], from_html(row.get("snippet")), day)

        document = reply.json()
        if query.topic == "images":
            return Found(read_hits(document["value"], _image_hit))
        if document.get("webPages") is None and document.get("_type") == "SearchResponse":
            return Found([])
        return Found(read_hits(document["webPages"]["value"], read))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if reply.status != 403:
            return
        if "RateLimitExceeded" in complaint.codes or "quota" in complaint.message.lower():
            error.outcome = Outcome.SPENT
        elif "InsufficientAuthorization" in complaint.codes:
            error.outcome = Outcome.INVALID


def _image_hit(row: Any) -> Hit:
    image = read_image(row["contentUrl"], row.get("thumbnailUrl"), row.get("width"), row.get("height"))
    return Hit(from_html(row.get("name")), row["hostPageUrl"], image=image)

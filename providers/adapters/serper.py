"""Serper's API for Google's results."""

from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.dates import google_range
from providers.parsing.shapes import amount, read_hits, read_image, text, without_empty
from providers.query_text import OPERATOR_FILTERS
from providers.values import Balance, Endpoint, Found, Hit, Query

# For each topic, its path and the reply's field that holds the hits.
_SEARCHES = {
    "general": ("search", "organic"),
    "news": ("news", "news"),
    "images": ("images", "images"),
    "academic": ("scholar", "organic"),
}


class Serper(Adapter):
    kind = "serper"
    label = "Serper"
    base_url = "https://google.serper.dev"
    key_page = "https://serper.dev"
    price = 0.001
    site_operators = True
    filters = OPERATOR_FILTERS | {"topic", "time_range", "start_date", "end_date", "country", "language"}
    topics = frozenset(_SEARCHES)
    max_page = 10
    max_hits = 10  # asking for more costs double, and free accounts then cannot use quotes or operators
    errors = {403: Outcome.INVALID}
    check_interval = 300.0
    shows_balance = True

    def obstacles(self, query: Query) -> dict[str, str]:
        dates = ("time_range", "start_date", "end_date") if query.topic == "academic" else ()
        return dict.fromkeys(dates, "it takes no dates for papers")

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "q": query.text,
            "num": min(query.max_results, self.max_hits),
            "page": query.page > 1 and query.page,
            "tbs": google_range(query),
            "gl": query.country and query.country.lower(),
            "hl": query.language,
        }
        url = f"{endpoint.base_url}/{_SEARCHES[query.topic][0]}"
        return Call("POST", url, {"x-api-key": endpoint.key}, json=without_empty(body))

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("date"), query.today)
            # A paper's authors, journal and year come before its text.
            snippet = " · ".join(filter(None, (text(row.get("publicationInfo")), text(row.get("snippet")))))
            hit = Hit(text(row.get("title")), row["link"], snippet, day)
            if query.topic == "images":
                size = row.get("imageWidth"), row.get("imageHeight")
                hit.image = read_image(row["imageUrl"], row.get("thumbnailUrl"), *size)
            return hit

        document = reply.json()
        rows = document.get(_SEARCHES[query.topic][1])
        hits = [] if rows is None and "searchParameters" in document else read_hits(rows, read)
        found = Found(hits, credits=amount(document, "credits"))
        if query.max_results > self.max_hits:
            found.notes.append(f"{self.label} could not apply max_results: it is asked for {self.max_hits} at most.")
        return found

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if reply.status == 400 and complaint.message.lower().startswith("not enough credits"):
            error.outcome = Outcome.SPENT

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/account", {"x-api-key": endpoint.key})

    def parse_check(self, reply: Reply) -> Balance:
        return Balance(amount(reply.json()["balance"]))

"""Serper's API for Google's results."""

from typing import Any

from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.dates import google_range, published
from providers.parsing.shapes import amount, read_hits, text
from providers.values import Balance, Endpoint, Found, Hit, Query

_MAX_HITS = 10  # more costs double, and free accounts are then refused quotes and operators


class Serper(Adapter):
    kind = "serper"
    label = "Serper"
    base_url = "https://google.serper.dev"
    key_page = "https://serper.dev"
    price = 0.001
    site_operators = True
    filters = frozenset(
        {"topic", "time_range", "start_date", "end_date", "country", "language"}
        | {"include_domains", "exclude_domains"}
    )
    errors = {403: Outcome.INVALID}
    check_interval = 300.0
    shows_balance = True

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {
            "q": query.text,
            "num": min(query.max_results, _MAX_HITS),
            "tbs": google_range(query),
            "gl": query.country and query.country.lower(),
            "hl": query.language,
        }
        given = {name: value for name, value in body.items() if value}
        url = f"{endpoint.base_url}/{'news' if query.topic == 'news' else 'search'}"
        return Call("POST", url, {"x-api-key": endpoint.key}, json=given)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("date"), query.today)
            return Hit(text(row.get("title")), row["link"], text(row.get("snippet")), day)

        document = reply.json()
        rows = document.get("news" if query.topic == "news" else "organic")
        hits = [] if rows is None and "searchParameters" in document else read_hits(rows, read)
        found = Found(hits, credits=amount(document, "credits"))
        if query.max_results > _MAX_HITS:
            found.notes.append(f"{self.label} could not apply max_results: it is asked for {_MAX_HITS} at most.")
        return found

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if reply.status == 400 and complaint.message.lower().startswith("not enough credits"):
            error.outcome = Outcome.SPENT

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/account", {"x-api-key": endpoint.key})

    def parse_check(self, reply: Reply) -> Balance:
        return Balance(amount(reply.json()["balance"]))

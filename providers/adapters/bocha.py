"""Bocha's (博查) web search API."""

from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome
from providers.exchange import Call, Reply
from providers.parsing.dates import closed_range
from providers.parsing.markup import from_html
from providers.parsing.shapes import read_hits
from providers.values import Balance, Endpoint, Found, Hit, Query


class Bocha(Adapter):
    kind = "bocha"
    label = "Bocha"
    base_url = "https://api.bocha.cn"
    key_page = "https://open.bocha.cn"
    notice = "A new key is refused as out of credit until a package is claimed in Bocha's console."
    price = 0.005
    filters = frozenset({"time_range", "start_date", "end_date", "include_domains", "exclude_domains"})
    max_domains = {"include_domains": 100, "exclude_domains": 100}
    max_hits = 50
    errors = {403: Outcome.SPENT}
    check_interval = 300.0

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = {"query": query.text, "count": min(query.max_results, self.max_hits), "summary": True}
        if query.time_range:
            body["freshness"] = f"one{query.time_range.capitalize()}"
        elif query.start_date or query.end_date:
            body["freshness"] = "{}..{}".format(*closed_range(query))
        if query.include_domains:
            body["include"] = ",".join(query.include_domains)
        if query.exclude_domains:
            body["exclude"] = ",".join(query.exclude_domains)
        return Call("POST", f"{endpoint.base_url}/v1/web-search", endpoint.bearer, json=body)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            snippet = from_html(row.get("summary") or row.get("snippet"))
            # Despite its name, Bocha's dateLastCrawled is the time of publication.
            day = published(row.get("datePublished") or row.get("dateLastCrawled"), query.today)
            return Hit(from_html(row.get("name")), row["url"], snippet, day)

        pages = self._data(reply).get("webPages")
        return Found([] if pages is None else read_hits(pages["value"], read))

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/v1/fund/remaining", endpoint.bearer)

    def parse_check(self, reply: Reply) -> Balance:
        self._data(reply)
        # The balance is in yuan and excludes prepaid packages, so even zero does not mean that no search is left.
        return Balance()

    def _data(self, reply: Reply) -> Any:
        """The reply's `data`. Raises ProviderError if the body's `code` is a failure, even under HTTP 200."""
        document = reply.json()
        if error := self.classify(Reply(int(document["code"]), reply.body, reply.headers)):
            raise error
        return document["data"]

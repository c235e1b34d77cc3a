"""A provider for an invented company handbook, which has a search API of its own."""

from typing import Any

from bowen.plugin import Adapter, Call, Endpoint, Found, Hit, Outcome, Query, Reply, published, read_hits


class Handbook(Adapter):
    kind = "handbook"
    label = "Company handbook"
    max_query_chars = 200
    filters = frozenset({"language"})
    errors = {403: Outcome.INVALID}  # this API answers 403 to an invalid key

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params: dict[str, str | int] = {"text": query.text, "limit": query.max_results}
        if query.language:
            params["lang"] = query.language
        return Call("GET", f"{endpoint.base_url}/find", {"x-token": endpoint.key}, params=params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(page: Any) -> Hit:
            return Hit(page["heading"], page["link"], page["summary"], published(page.get("edited"), query.today))

        return Found(read_hits(reply.json()["pages"], read))

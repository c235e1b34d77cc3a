"""A plug-in written against the release. It uses every name in `bowen.plugin`, and changes its results in place."""

from dataclasses import replace

from bowen.plugin import (
    Adapter,
    Balance,
    Call,
    Complaint,
    Endpoint,
    Found,
    Hit,
    Outcome,
    ProviderError,
    Query,
    Reply,
    Send,
    published,
    read_hits,
)


class Almanac(Adapter):
    kind = "almanac"
    label = "Almanac"
    key_prefix = "almanac-"
    price = 0.25
    max_query_chars = 100
    filters = frozenset({"language", "country", "time_range", "include_domains"})
    site_operators = True
    errors = {403: Outcome.INVALID}
    check_interval = 60

    def check_options(self, options):
        if "shelf" not in options:
            raise ValueError("Name a shelf.")

    def obstacles(self, query: Query):
        return {"country": "it has no tides"} if query.country == "CH" else {}

    def credits(self, query: Query):
        return 3

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params = {"text": query.text, "limit": query.max_results, "shelf": endpoint.options["shelf"]}
        if query.language:
            params["lang"] = query.language
        if query.since:
            params["days"] = (query.today - query.since).days
        return Call("GET", f"{endpoint.base_url}/find", {"x-token": endpoint.key}, params)

    async def fetch(self, call: Call, send: Send) -> Reply:
        ticket = await send(Call("POST", call.url.replace("/find", "/ticket"), call.headers, json={}))
        return await send(replace(call, headers=call.headers | {"x-ticket": ticket.json()["ticket"]}))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if "NOT_A_TIDE" in complaint.codes:
            error.outcome = Outcome.REFUSED

    def parse(self, reply: Reply, query: Query) -> Found:
        found = Found(read_hits(reply.json()["pages"], lambda page: Hit(page["heading"], page["link"])))
        for hit in found.hits:
            hit.snippet, hit.published = "High water at noon.", published("2 Mar 2026", query.today)
        found.notes.append("From the almanac.")
        found.credits = 2
        return found

    def build_check(self, endpoint: Endpoint) -> Call:
        return Call("GET", f"{endpoint.base_url}/balance", {"x-token": endpoint.key})

    def parse_check(self, reply: Reply) -> Balance:
        return Balance(reply.json()["left"])

"""Tavily's free tier: its search API, called with no key."""

from dataclasses import replace

from providers.adapters.free_tier import FreeTier
from providers.adapters.tavily import TavilySearch
from providers.errors import ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import MAX_WAIT
from providers.parsing.shapes import amount
from providers.values import Endpoint, Found, Query

_HEADERS = {"x-tavily-access-mode": "keyless", "x-client-source": "bowen"}


class TavilyFree(FreeTier, TavilySearch):
    kind = "tavily_free"
    label = "Tavily's free tier"
    keyed_kind = "tavily"

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        return replace(super().build(query, endpoint), headers=dict(_HEADERS))

    def parse(self, reply: Reply, query: Query) -> Found:
        return replace(super().parse(reply, query), credits=None)  # what it reports is what a key would pay

    def named_wait(self, reply: Reply) -> float | None:
        try:
            in_body = amount(reply.json(), "error", "retry_after_seconds")
        except ProviderError:
            in_body = None
        waits = [wait for wait in (super().named_wait(reply), in_body) if wait is not None]
        return min(max(waits), MAX_WAIT) if waits else None

"""The base of every adapter: build a request, parse a reply, classify an error."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.values import Balance, Endpoint, Found, Query


class Adapter:
    kind: ClassVar[str]
    label: ClassVar[str]
    base_url: ClassVar[str] = ""  # empty when every install has its own address
    operations: ClassVar[frozenset[str]] = frozenset({"search"})

    keyless: ClassVar[bool] = False  # a public engine: present from the start, and tried last
    needs_key: ClassVar[bool] = True
    key_prefix: ClassVar[str] = ""  # how its keys begin, when that is known
    key_page: ClassVar[str] = ""  # where an operator gets a key
    notice: ClassVar[str] = ""  # something that an operator should know before using it

    price: ClassVar[float] = 0.0  # US dollars a credit, until the operator sets another
    timeout: ClassVar[float] = 10.0
    max_query_chars: ClassVar[int] = 2000
    filters: ClassVar[frozenset[str]] = frozenset()  # the names in Query.filters() that it can send
    errors: ClassVar[Mapping[int, Outcome]] = {}
    check_interval: ClassVar[float | None] = None  # least seconds between usage calls; None: no such endpoint

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        raise NotImplementedError

    def parse(self, reply: Reply, query: Query) -> Found:
        raise NotImplementedError

    def classify(self, reply: Reply) -> ProviderError | None:
        """The failure that this reply reports, or None if it is to be parsed."""
        if 200 <= reply.status < 300:
            return None
        return ProviderError(self.errors.get(reply.status, Outcome.OUTAGE), f"HTTP {reply.status}")

    def credits(self, query: Query) -> float:
        """The most that this search can cost, in the provider's own credits."""
        return 1

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        query = replace(query, text=query.text[: self.max_query_chars])
        reply = await send(self.build(query, endpoint))
        if error := self.classify(reply):
            raise error
        return self.parse(reply, query)

    async def check(self, endpoint: Endpoint, send: Send) -> Balance:
        """Ask the free usage endpoint about a key. Only called when `check_interval` is set."""
        raise NotImplementedError

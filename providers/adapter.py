"""The base of every adapter: build a request, parse a reply, classify an error."""

import asyncio
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self, TypeVar

from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint, read_complaint, retry_after
from providers.query_text import OPERATOR_FILTERS, add_operators, add_words, shorten
from providers.reading import Read, Reading
from providers.values import UNSET_FILTERS, Balance, Endpoint, Found, Query
from providers.writing import Writing

T = TypeVar("T")

# A vendor is any service that the operator sets up. A public engine is a keyless one that Bowen comes with, and its
# own reader is no outside party at all. Those two never take a key, and are there from the first start.
ProviderRole = Literal["vendor", "public_engine", "own_reader"]

# Outcomes for HTTP statuses that are not in an adapter's `errors`. Any other error status is an outage.
_DEFAULT_ERRORS = {
    400: Outcome.REFUSED,
    401: Outcome.INVALID,
    402: Outcome.SPENT,
    403: Outcome.REFUSED,
    410: Outcome.RETIRED,
    413: Outcome.REFUSED,
    414: Outcome.REFUSED,
    422: Outcome.REFUSED,
    429: Outcome.THROTTLED,
}
_MAX_BYTES_ON_THE_LOOP = 100_000
_KEY_FAULTS = (Outcome.INVALID, Outcome.SPENT)
_DOMAINS_OF_PATHS = {"include_paths": "include_domains", "exclude_paths": "exclude_domains"}
_NO_ENDINGS = "it takes whole domains, and no endings"
# The names used in notes to the caller, for filters that callers write only as query operators.
_NOTED_AS = {"filetypes": "filetype", "include_paths": "a site's path", "exclude_paths": "an excluded site's path"}
# Tavily's own fields that change which results come back. Its others shape a reply, or Bowen stands in for them.
_TAVILY_FILTERS = ("exact_match", "filter_by_published_date", "max_age_hours", "include_domains_mode", "topic")
_SHAPE_ERRORS = (TypeError, LookupError, AttributeError, ValueError, ArithmeticError, RecursionError)


class Adapter:
    kind: ClassVar[str]
    label: ClassVar[str]
    base_url: ClassVar[str] = ""  # empty when every install has its own address
    operations: ClassVar[frozenset[str]] = frozenset({"search"})  # also: answer, write, extract, crawl, map

    role: ClassVar[ProviderRole] = "vendor"
    needs_key: bool = True
    key_is_optional: ClassVar[bool] = False  # it needs no key, but sends one if it has one
    made_by_key: ClassVar[bool] = True  # with a `base_url`, a key in the environment or keys.json creates the provider
    key_prefix: ClassVar[str] = ""  # how its keys begin, when that is known
    key_page: ClassVar[str] = ""  # where an operator gets a key
    notice: ClassVar[str] = ""  # something that an operator should know before using it

    price: ClassVar[float] = 0.0  # US dollars a credit, until the operator sets another
    timeout: ClassVar[float] = 10.0
    rate_limit: ClassVar[str] = ""  # such as "1/s", until the operator sets another
    max_query_chars: int = 2000
    max_query_words: ClassVar[int] = 2000
    filters: frozenset[str] = frozenset()  # the names in Query.filters() that it can send
    takes_extras: ClassVar[bool] = False  # it sends Tavily's own fields, which are in `Query.extras`
    takes_endings: ClassVar[bool] = False  # its domain lists may hold an ending such as `gov`
    max_domains: ClassVar[Mapping[str, int]] = {}  # by filter, the longest list that it takes
    # Site and file type filters are appended to the query text as operators, before `build`.
    site_operators: bool = False
    # The adapter gets operators such as site: as filters; if False, it gets the text as typed.
    parsed_operators: ClassVar[bool] = True
    topics: frozenset[str] = frozenset({"general", "news"})  # other topics skip this provider
    max_page: int = 1  # the highest page number that the provider can be asked for
    max_hits: int = 20  # the most hits that one call returns
    errors: ClassVar[Mapping[int, Outcome]] = {}
    # Minimum seconds between calls to the usage endpoint; None if there is no such endpoint.
    check_interval: ClassVar[float | None] = None
    shows_balance: ClassVar[bool] = False  # the usage endpoint shows when a spent key has credit again

    @property
    def sends_key(self) -> bool:
        """Whether a stored key goes out with its requests."""
        return self.needs_key or self.key_is_optional

    @property
    def only_writes(self) -> bool:
        """Whether it is a plain model, which writes from evidence that Bowen finds."""
        return self.operations == {"write"}

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """The adapter for a provider with these options. Override it where they change what a search costs."""
        return self

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        """Builds the search request. The query already fits the limits, and holds only filters that can be sent."""
        raise NotImplementedError

    def parse(self, reply: Reply, query: Query) -> Found:
        """Reads the hits from a reply. It need not check the shape: errors such as KeyError count as an outage."""
        raise NotImplementedError

    def obstacles(self, query: Query) -> dict[str, str]:
        """The names in `filters` that cannot be sent for this particular query, each with the reason."""
        too_long = {name: most for name, most in self.max_domains.items() if len(getattr(query, name)) > most}
        return {name: f"it takes {most} domains at most" for name, most in too_long.items()}

    def operators(self, query: Query) -> frozenset[str]:
        """The names in `filters` that are sent as operators in this query's text."""
        return OPERATOR_FILTERS if self.site_operators else frozenset()

    def lists_with_endings(self, query: Query) -> list[str]:
        """The domain lists that cannot be sent since they hold an ending such as `gov`, which only `site:` takes."""
        if self.takes_endings or not (query.include_domains or query.exclude_domains):
            return []
        names = [name for name in _DOMAINS_OF_PATHS.values() if any("." not in each for each in getattr(query, name))]
        return [name for name in names if name in self.filters and name not in self.operators(query)]

    def last_page(self, query: Query) -> int:
        """The highest page number for this query: `max_page`, unless overridden because it varies by topic."""
        return self.max_page

    def most_hits(self, query: Query) -> int:
        """The most hits for one call with this query: `max_hits`, unless overridden because it varies by topic."""
        return self.max_hits

    def room(self, query: Query) -> int:
        """How many characters of this query can be sent."""
        return self.max_query_chars

    def classify(self, reply: Reply) -> ProviderError | None:
        """The failure that this reply reports, or None if it is to be parsed."""
        if 200 <= reply.status < 300:
            return None
        complaint = read_complaint(reply)
        outcome = self.errors.get(reply.status) or _DEFAULT_ERRORS.get(reply.status, Outcome.OUTAGE)
        error = ProviderError(outcome, complaint.summary, retry_after=retry_after(reply.headers))
        self.refine(error, complaint, reply)
        if complaint.is_web_page and (error.outcome in _KEY_FAULTS or reply.status == 403):
            # APIs answer in JSON, so this came from a proxy or firewall, and says nothing about the key.
            error.outcome = Outcome.OUTAGE
        elif error.outcome in _KEY_FAULTS and not self.needs_key:
            error.outcome = Outcome.OUTAGE
        return error

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        """Correct the error from the reply's body or headers, where the status alone misleads."""

    def credits(self, query: Query) -> float:
        """The most that this search can cost, in the provider's own credits."""
        return 1

    def turns(self, options: Mapping[str, Any]) -> int:
        """How many calls one search may make in a row, each with the provider's whole timeout."""
        return 1

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        query, notes = self._fit(query)
        reply = await self.fetch(self.build(query, endpoint), send)
        reader = self._for_reply_from(endpoint)
        found = await reader.parse_or_raise(reply, lambda reply: reader.parse(reply, query))
        found.notes[:0] = notes
        return found

    async def fetch(self, call: Call, send: Send) -> Reply:
        """Sends the search call. Override it for a provider that needs more than one HTTP request."""
        return await send(call)

    async def check(self, endpoint: Endpoint, send: Send) -> Balance:
        """Ask the free usage endpoint about a key. Only called when `check_interval` is set."""
        return await self.parse_or_raise(await send(self.build_check(endpoint)), self.parse_check)

    def build_check(self, endpoint: Endpoint) -> Call:
        raise NotImplementedError

    def parse_check(self, reply: Reply) -> Balance:
        raise NotImplementedError

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        """Runs an extract, crawl or map. Only called for an operation that is listed in `operations`."""
        raise NotImplementedError

    async def write(self, writing: Writing, endpoint: Endpoint, send: Send) -> None:
        """Has a model write from the given messages. Only called if `write` is listed in `operations`."""
        raise NotImplementedError

    def reading_credits(self, reading: Reading) -> float:
        """The most that this extract, crawl or map can cost, in the provider's own credits."""
        return 1

    def check_options(self, options: Mapping[str, Any]) -> None:
        """Checks a provider's options. Raises ValueError, with advice for the operator, if they cannot work."""

    def require_options(self, endpoint: Endpoint) -> None:
        """Raises ProviderError for wrong options, which may have been stored without being checked."""
        try:
            self.check_options(endpoint.options)
        except ValueError as advice:
            raise ProviderError(Outcome.REFUSED, f"its options are wrong. {advice}") from None

    async def parse_or_raise(self, reply: Reply, parse: Callable[[Reply], T]) -> T:
        """Returns `parse(reply)`. Raises ProviderError for an error reply, or one with an unexpected shape.

        A large reply is parsed in a thread, so `parse` must change nothing outside itself.
        """
        if len(reply.body) > _MAX_BYTES_ON_THE_LOOP:
            return await asyncio.to_thread(self._parse_or_raise, reply, parse)
        return self._parse_or_raise(reply, parse)

    def _parse_or_raise(self, reply: Reply, parse: Callable[[Reply], T]) -> T:
        try:
            if error := self.classify(reply):
                raise error
            return parse(reply)
        except _SHAPE_ERRORS as cause:
            raise ProviderError(Outcome.OUTAGE, f"HTTP {reply.status}: the reply has an unexpected shape") from cause

    def _for_reply_from(self, endpoint: Endpoint) -> Self:
        """The adapter that reads the reply. If an optional key was sent, it blames a refusal on that key."""
        if not (endpoint.key and self.key_is_optional):
            return self
        reader = copy(self)
        reader.needs_key = True
        return reader

    def _fit(self, query: Query) -> tuple[Query, list[str]]:
        """The query reduced to this provider's limits and filters, and a note on each thing that was dropped."""
        asked, extensions = query.filters(), query.filetypes
        lost = self._lost(query, asked) if asked else {}
        notes = [self._note(name, reason) for name, reason in lost.items()]
        if query.extras and not self.takes_extras:
            notes += [self._note(name, None) for name in _tavily_filters(query.extras) if name not in lost]
        if lost:
            unset: dict[str, Any] = {name: UNSET_FILTERS[name] for name in lost}
            query = replace(query, **unset)

        limits = self.room(query), self.max_query_words
        text = shorten(query.text, *limits)
        if text != query.text:
            notes.append(f"The query was shortened to {len(text)} characters to fit {self.label}'s limit.")
        if "filetypes" in lost:  # as a plain word, the extension still makes such files likelier
            text = add_words(text, extensions, *limits)
        if asked and (operators := self.operators(query)):
            text, left_out = add_operators(text, query, operators, *limits)
            notes += [self._note(name, "not all of it fits in the query") for name in left_out]
        return (query if text == query.text else replace(query, text=text)), notes

    def _lost(self, query: Query, asked: list[str]) -> dict[str, str | None]:
        """The filters that cannot be sent, each with its reason from `obstacles`, or None if it is unsupported."""
        obstacles = self.obstacles(query) | dict.fromkeys(self.lists_with_endings(query), _NO_ENDINGS)
        # Paths are sent in the domain lists, so they cannot be sent when their list cannot.
        of_paths = {paths: obstacles[domains] for paths, domains in _DOMAINS_OF_PATHS.items() if domains in obstacles}
        obstacles = obstacles | of_paths
        sendable = self.filters
        # For images and academic, `topics` decides whether the topic can be sent, not `filters`.
        if query.topic not in Adapter.topics:
            sendable = sendable | {"topic"} if query.topic in self.topics else sendable - {"topic"}
        return {name: obstacles.get(name) for name in asked if name in obstacles or name not in sendable}

    def _note(self, name: str, reason: str | None) -> str:
        note = f"{self.label} could not apply {_NOTED_AS.get(name, name)}" + (f": {reason}." if reason else ".")
        return f"{note} Its results were filtered instead." if name in OPERATOR_FILTERS else note


def _tavily_filters(extras: Mapping[str, Any]) -> list[str]:
    """The names of those that ask for something. A `max_age_hours` of 0 does."""
    given = {name: extras[name] for name in _TAVILY_FILTERS if name in extras}
    return [name for name, value in given.items() if value is not False and value not in ("general", "restrict")]

"""What goes into an adapter and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime, timedelta
from typing import Any, Literal

Topic = Literal["general", "news", "images", "academic"]
SafeSearch = Literal["off", "moderate", "strict"]
Depth = Literal["basic", "advanced"]
TimeRange = Literal["day", "week", "month", "year"]

RANGE_DAYS: Mapping[TimeRange, int] = {"day": 1, "week": 7, "month": 31, "year": 366}


@dataclass(frozen=True, slots=True)
class Query:
    """A validated search. It never holds both a `time_range` and a date."""

    text: str
    today: date
    max_results: int = 5
    topic: Topic = "general"
    search_depth: Depth = "basic"
    time_range: TimeRange | None = None
    start_date: date | None = None
    end_date: date | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    country: str | None = None  # ISO 3166 alpha-2, upper case
    language: str | None = None  # ISO 639, lower case, perhaps with a subtag: "en", "zh-tw"
    include_answer: bool = False
    extras: Mapping[str, Any] = field(default_factory=dict)  # Tavily's own fields, passed to it unchanged
    with_content: bool = False  # the pages' whole text is wanted, from a provider that adds it at no charge
    page: int = 1  # the provider's page number, at `max_results` hits a page; never above the adapter's `max_page`
    safe_search: SafeSearch | None = None  # None leaves the provider's default
    filetypes: tuple[str, ...] = ()  # extensions in lower case, such as "pdf"; any of them will do
    # From site: operators with a path, like "example.com/docs". An included path's host is also in `include_domains`.
    include_paths: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()

    @property
    def since(self) -> date | None:
        """The earliest day wanted, for providers that take dates but no relative range."""
        if self.time_range:
            return self.today - timedelta(days=RANGE_DAYS[self.time_range])
        return self.start_date

    @property
    def included_sites(self) -> tuple[str, ...]:
        """The included domains, each narrowed to its paths if it has any."""
        narrowed = {path.partition("/")[0] for path in self.include_paths}
        return (*(domain for domain in self.include_domains if domain not in narrowed), *self.include_paths)

    @property
    def excluded_sites(self) -> tuple[str, ...]:
        return self.exclude_domains + self.exclude_paths

    def filters(self) -> list[str]:
        """The names of the options that differ from a plain search."""
        return [name for name, unset in UNSET_FILTERS.items() if (getattr(self, name) or unset) != unset]


_NOT_FILTERS = ("text", "today", "max_results", "extras", "with_content", "page")
# Each option of a query that an adapter must declare in its `filters`, with its value in a plain search.
UNSET_FILTERS: Mapping[str, Any] = {each.name: each.default for each in fields(Query) if each.name not in _NOT_FILTERS}


@dataclass(frozen=True, slots=True)
class Endpoint:
    """The address, key and provider options for one call."""

    base_url: str  # no trailing slash; may hold a path prefix
    key: str = field(default="", repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)
    install_id: str = ""  # where there is no key: a name for this install, the same in all its processes

    @property
    def bearer(self) -> dict[str, str]:
        """The header in which most providers take the key."""
        return {"authorization": f"Bearer {self.key}"}


@dataclass(frozen=True, slots=True)
class Image:
    url: str
    thumbnail: str | None = None
    width: int | None = None
    height: int | None = None
    description: str | None = None  # for an image in `Found.images`, which has no hit to give it a title


@dataclass(slots=True)
class Hit:
    title: str
    url: str
    snippet: str = ""
    published: str | None = None  # YYYY-MM-DD
    content: str | None = None
    score: float | None = None  # the provider's own relevance, on its own scale
    image: Image | None = None  # for topic images, where `url` is the page that shows it


@dataclass(slots=True)
class Found:
    """One provider's reply. With no hits and no answer it means "nothing found", which is not a failure."""

    hits: list[Hit]
    answer: str | None = None
    notes: list[str] = field(default_factory=list)
    credits: float | None = None  # what the provider says it charged, if it says
    cost: float | None = None  # likewise, in US dollars
    model: str | None = None
    images: list[Image] = field(default_factory=list)  # images returned alongside the hits of a web search


@dataclass(frozen=True, slots=True)
class Balance:
    """What a usage endpoint says of a key that it accepts, in the provider's credits. None is unknown."""

    remaining: float | None = None
    used: float | None = None
    resets_at: datetime | None = None

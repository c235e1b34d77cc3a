"""The reply of a search. The JSON body, the tools' schema and the OpenAPI schema all derive from these classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from balancer.core.attempt import Attempt
from balancer.core.canonical_url import locate
from balancer.core.shape import HIDDEN, INTERNAL, OPTIONAL, JsonBody

# The page number and page size to ask a provider for, to get more results.
NextCall = tuple[int, int]


@dataclass(frozen=True, slots=True)
class ReplyImage(JsonBody):
    url: str
    thumbnail: str | None = None
    width: int | None = None
    height: int | None = None
    description: str | None = field(default=None, metadata=HIDDEN)


@dataclass(frozen=True, slots=True)
class Result(JsonBody):
    title: str
    url: str
    snippet: str
    published: str | None
    score: float
    providers: Sequence[str]
    content: str | None = None
    provider_score: float | None = None
    image: ReplyImage | None = field(default=None, metadata=OPTIONAL)
    private: bool = field(default=False, metadata=INTERNAL)  # `content` is from a private provider or address

    @property
    def identity(self) -> str:
        """The key for finding duplicates: equal for two results that are the same page or the same image."""
        return self.image.url if self.image else located[1] if (located := locate(self.url)) else self.url


@dataclass(frozen=True, slots=True)
class SearchResults:
    """What the inner stages of a search pass back. The cache keeps it, and shares it between callers."""

    results: Sequence[Result]
    providers: Sequence[str]
    answer: str | None = None
    model: str | None = None
    notes: Sequence[str] = ()
    partial: bool = False
    truncated: bool = False
    cost: float = 0  # of the provider calls that gave the results, even if another caller paid
    images: Sequence[ReplyImage] = ()  # those that came beside the results
    surplus: Sequence[Result] = ()  # extra results from the same calls, kept for the next page
    # For each provider that was asked, how to get more results, or None if it has no more.
    next_calls: Mapping[str, NextCall | None] = field(default_factory=dict)
    has_more: bool = False
    cacheable: bool = True
    cached: bool = False  # this caller made no provider call for the results
    stale: bool = False  # expired results, served because every provider failed


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchReply(JsonBody):
    id: str
    query: str
    provider: str = field(init=False)
    providers: Sequence[str]
    total_count: int = field(init=False)
    results: Sequence[Result]
    next_page: int | None = None
    answer: str | None = None
    cached: bool = False
    stale: bool = False
    partial: bool = False
    truncated: bool = False
    notes: Sequence[str] = field(default_factory=list)
    cost_usd: float = 0
    latency_ms: int = 0
    scene: str | None = field(default=None, metadata=OPTIONAL)
    model: str | None = field(default=None, metadata=OPTIONAL)
    attempts: Sequence[Attempt] = field(default_factory=list)
    images: Sequence[ReplyImage] = field(default=(), metadata=HIDDEN)  # those that came beside the results
    # The same reply cut for the plain-text format. Its texts can be longer, as it has less markup than JSON.
    for_text: "SearchReply | None" = field(default=None, metadata=HIDDEN)

    def __post_init__(self) -> None:
        object.__setattr__(self, "provider", self.providers[0])
        object.__setattr__(self, "total_count", len(self.results))

    @property
    def urls(self) -> list[str]:
        return [result.url for result in self.results]

    @property
    def outcome(self) -> str:
        """The outcome stored in the audit row."""
        if self.stale:
            return "stale"
        if not (self.results or self.answer):
            return "empty"
        return "partial" if self.partial else "ok"

"""The reply of a search. The JSON body, the tools' schema and the OpenAPI schema all derive from these classes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from balancer.core.attempt import Attempt
from balancer.core.canonical_url import locate
from balancer.core.read_only import read_only
from balancer.core.shape import HIDDEN, INTERNAL, OPTIONAL, JsonBody

# The page number and page size to ask a provider for, to get more results.
NextCall = tuple[int, int]


@dataclass(frozen=True)
class ReplyImage(JsonBody):
    url: str
    """The image itself."""
    thumbnail: str | None = None
    """A link, or a tiny picture in a `data:` address."""
    width: int | None = None
    """In pixels."""
    height: int | None = None
    """In pixels."""
    description: str | None = field(default=None, metadata=HIDDEN)


@read_only
class Result(JsonBody):
    title: str
    url: str
    """For an image, the page that shows it."""
    snippet: str
    """The provider's excerpt."""
    published: str | None
    """Its date, if the provider gives one."""
    score: float
    """Follows from its rank."""
    providers: Sequence[str]
    """Those that gave this result."""
    content: str | None = None
    """The page's text, with `read_top`."""
    provider_score: float | None = None
    """The provider's own relevance: Tavily's is from 0 to 1, and SearXNG's has no upper limit."""
    image: ReplyImage | None = field(default=None, metadata=OPTIONAL)
    """With the topic `images`."""
    private: bool = field(default=False, metadata=INTERNAL)  # `content` is from a private provider or address

    @property
    def identity(self) -> str:
        """The key for finding duplicates: equal for two results that are the same page or the same image."""
        return self.image.url if self.image else located[1] if (located := locate(self.url)) else self.url


@read_only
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


@read_only
class SearchReply(JsonBody):
    _: KW_ONLY
    id: str
    """Finds the call in the audit."""
    query: str
    provider: str = field(init=False, default_factory=str)  # a factory keeps its place in the body
    """The first of `providers`."""
    providers: Sequence[str]
    """Those that served the call."""
    total_count: int = field(init=False, default_factory=int)
    """The length of `results`."""
    results: Sequence[Result]
    next_page: int | None = None
    """The `page` to ask for, or null if Bowen knows of no more."""
    answer: str | None = None
    """With `include_answer`, or in mode `answer`."""
    cached: bool = False
    """This caller made no provider call for it."""
    stale: bool = False
    """It has expired, and is served because every provider failed."""
    partial: bool = False
    """Something is missing, and `notes` says what."""
    truncated: bool = False
    """Some text was cut."""
    notes: Sequence[str] = field(default_factory=list)
    """Whatever could not be honoured."""
    cost_usd: float = 0
    """What the call cost."""
    latency_ms: int = 0
    """How long the call took."""
    scene: str | None = field(default=None, metadata=OPTIONAL)
    """In mode `smart`, the scene that was used."""
    model: str | None = field(default=None, metadata=OPTIONAL)
    """The model that wrote the answer."""
    attempts: Sequence[Attempt] = field(default_factory=list)
    """Each call to a provider."""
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

"""Replies of extract, crawl and map. The JSON body and the tool and OpenAPI schemas derive from these classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from balancer.core.attempt import Attempt
from balancer.core.shape import HIDDEN, INTERNAL, OPTIONAL, JsonBody
from pagetext.characters import one_line
from pagetext.pages import OutlineEntry

_MAX_TITLE_CHARS = 200


@dataclass(frozen=True)
class Heading(JsonBody):
    """An entry of a page's outline."""

    title: str
    level: int
    """1 for a section that is inside no other."""
    section: str
    """The name that `section` takes."""
    chars: int
    """Its length, with its subsections."""


@dataclass(frozen=True)
class ReplyPage(JsonBody):
    url: str
    title: str
    content: str
    """The page's text, or a part of it."""
    author: str | None = None
    """What the page states in its metadata or byline."""
    published: str | None = None
    """What the page states in its metadata, byline or address."""
    total_chars: int = 0
    """The length of the whole text."""
    next_offset: int | None = None
    """The `offset` of the next part, or null after the last."""
    outline: Sequence[Heading] = field(default=(), metadata=OPTIONAL)
    """With `outline`, and for a page that was cut."""
    outlined: bool = field(default=False, metadata=INTERNAL)  # `outline` was looked for, so an empty one is right
    provider: str = field(default="", metadata=HIDDEN)
    cost: float = field(default=0, metadata=INTERNAL)  # its share of the cost of the call that read it
    etag: str | None = field(default=None, metadata=INTERNAL)
    last_modified: str | None = field(default=None, metadata=INTERNAL)
    storable: bool = field(default=True, metadata=INTERNAL)
    must_revalidate: bool = field(default=False, metadata=INTERNAL)
    private: bool = field(default=False, metadata=INTERNAL)  # its text is from a private provider or address
    note: str = field(default="", metadata=INTERNAL)  # what is missing from it, which a cached copy must say too
    # The cached copy is still valid, so this page has no content.
    unchanged: bool = field(default=False, metadata=INTERNAL)

    def with_outline(self, entries: Iterable[OutlineEntry]) -> "ReplyPage":
        outline = [
            Heading(one_line(each.title)[:_MAX_TITLE_CHARS], each.level, one_line(each.section), each.chars)
            for each in entries
        ]
        return replace(self, outline=outline, outlined=True)

    def outline_lines(self) -> list[str]:
        """The outline as text, indented by level."""
        return [
            f"{'  ' * (each.level - 1)}{each.title} #{each.section} ({each.chars} characters)" for each in self.outline
        ]


@dataclass(frozen=True)
class UnreadPage(JsonBody):
    url: str
    error: str


@dataclass(frozen=True, slots=True)
class ReadingResults:
    """What the inner stages of a reading call pass back."""

    pages: Sequence[ReplyPage] = ()
    failed: Sequence[UnreadPage] = ()
    notes: Sequence[str] = ()
    partial: bool = False  # time or a budget ran out
    cached: bool = False  # this caller made no provider call for the pages

    @property
    def cost(self) -> float:
        return sum(page.cost for page in self.pages)

    @property
    def providers(self) -> list[str]:
        return list(dict.fromkeys(page.provider for page in self.pages))


@dataclass(frozen=True, kw_only=True)
class BaseReadingReply(JsonBody):
    id: str
    failed: Sequence[UnreadPage]
    """The pages that could not be read."""
    providers: Sequence[str]
    """Those that returned a page."""
    partial: bool = False
    truncated: bool = False
    cached: bool = field(default=False, metadata=HIDDEN)
    notes: Sequence[str]
    latency_ms: int = 0
    attempts: Sequence[Attempt]

    @property
    def outcome(self) -> str:
        """The outcome stored in the audit row."""
        return "empty" if not self.providers else "partial" if self.partial or self.failed else "ok"


@dataclass(frozen=True, kw_only=True)
class ReadingReply(BaseReadingReply):
    results: Sequence[ReplyPage]
    """The pages that were read."""

    @property
    def urls(self) -> list[str]:
        return [page.url for page in self.results]


@dataclass(frozen=True, kw_only=True)
class MapReply(BaseReadingReply):
    urls: Sequence[str]
    """The site's addresses."""


def page_notes(pages: Iterable[ReplyPage]) -> list[str]:
    """A reply's note for each page that has one of its own."""
    return [f"{page.url} {page.note}." for page in pages if page.note]

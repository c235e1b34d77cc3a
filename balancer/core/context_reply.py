"""The reply of the `context` operation. The JSON body and the OpenAPI schema derive from these classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from balancer.core.attempt import Attempt
from balancer.core.shape import HIDDEN, INTERNAL, JsonBody


@dataclass(frozen=True)
class ReplyPassage(JsonBody):
    text: str
    heading: str
    """The headings that it stands under."""
    score: float
    """How well it matches the question."""
    url: str = ""
    """With the section's fragment, where the page has one."""
    # Where its parts are in the source's `page_text`, once that is without links.
    spans: Sequence[tuple[int, int]] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True)
class ReplySource(JsonBody):
    n: int
    """Its number in the reply's text."""
    url: str
    title: str
    published: str | None
    """Its date, if known."""
    providers: Sequence[str]
    """Those that found the page."""
    passages: Sequence[ReplyPassage]
    """What was taken from the page."""
    page_text: str = field(default="", metadata=INTERNAL)  # the whole page, or its snippet if it was not read
    private: bool = field(default=False, metadata=INTERNAL)  # its text is from a private provider or address

    def body(self) -> dict[str, Any]:
        body = super().body()
        for passage in body["passages"]:
            passage["url"] = passage["url"] or self.url  # an older recording has none
        return body


@dataclass(frozen=True, kw_only=True)
class ContextReply(JsonBody):
    id: str
    query: str
    text: str
    """The passages under their numbered sources, ready for a prompt."""
    sources: Sequence[ReplySource]
    """The same, as data."""
    weak: bool = False
    """No page seems to answer."""
    ranker: str
    """The ranker that chose the passages."""
    cached: bool
    partial: bool
    notes: Sequence[str]
    cost_usd: float
    latency_ms: int = 0
    attempts: Sequence[Attempt]
    providers: Sequence[str] = field(metadata=HIDDEN)  # the providers of the search results
    stale: bool = field(metadata=HIDDEN)

    @property
    def urls(self) -> list[str]:
        return [source.url for source in self.sources]

    @property
    def outcome(self) -> str:
        """The outcome stored in the audit row."""
        if self.stale:
            return "stale"
        return "empty" if not self.sources else "partial" if self.partial else "ok"

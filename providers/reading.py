"""What goes into an adapter that reads pages, and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pagetext.pages import Format, OutlineEntry
from pagetext.path_patterns import PathPatterns
from providers.domains import DomainRules

Operation = Literal["extract", "crawl", "map"]
SitemapUse = Literal["include", "skip", "only"]


@dataclass(frozen=True, slots=True)
class Reading:
    """A validated extract, crawl or map request. A crawl or a map has one URL."""

    operation: Operation
    urls: tuple[str, ...]
    format: Format = "markdown"
    max_depth: int = 1
    limit: int = 10
    instructions: str = ""
    seconds: float = 10.0  # time limit, after which the adapter should return what it has
    extras: Mapping[str, Any] = field(default_factory=dict)  # Tavily's own fields, passed to it unchanged
    proxy: str = field(default="", repr=False)  # the provider's proxy, for an adapter that makes its own connections
    # By URL, the ETag and Last-Modified of a copy that the caller holds. Either may be empty.
    validators: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    site_seconds: float | None = None  # a site that takes longer to send its page is not waited for
    # The policy's rules; pages from other domains are dropped, whatever the adapter does.
    domains: DomainRules | None = None
    sitemap: SitemapUse = "include"
    paths: PathPatterns = field(default_factory=PathPatterns)

    def permits(self, url: str) -> bool:
        return self.domains is None or self.domains.permit(url)

    @property
    def url(self) -> str:
        return self.urls[0]


@dataclass(slots=True)
class Page:
    url: str
    title: str = ""
    content: str = ""  # empty in a map
    author: str | None = None
    published: str | None = None  # an ISO date
    etag: str | None = None
    last_modified: str | None = None
    storable: bool = True  # False when the site forbids a shared cache to keep the page
    unchanged: bool = False  # the caller's copy is still current, so `content` is empty
    private: bool = False  # it was read from a private address
    must_revalidate: bool = False  # the site forbids using a copy without asking it
    note: str = ""  # what is missing from `content`, as the rest of a sentence that starts with the URL
    outline: list[OutlineEntry] | None = None  # its top level, if the reader knows it


@dataclass(slots=True)
class Failure:
    url: str
    error: str
    try_another: bool = False  # a reader that runs JavaScript, or calls from elsewhere, may get the page


@dataclass(slots=True)
class Read:
    """One provider's reply. A page that cannot be read is no fault of the provider's."""

    pages: list[Page] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    partial: bool = False  # a crawl or map was cut short
    credits: float | None = None  # what the provider charged, if that is known
    cost: float | None = None  # likewise, in US dollars
    in_format: bool = False  # the pages are already in the requested format; if False, they are Markdown
    paths_applied: bool = False  # the provider took the path patterns; if False, Bowen applies them to the pages

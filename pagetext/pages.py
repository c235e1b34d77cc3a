"""What passes between the web process, which fetches a page, and the worker that parses it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urljoin

Format = Literal["markdown", "text"]

MAX_PAGE_CHARS = 4_000_000
MAX_LINKS = 2000  # that a crawl gets from one page
MAX_URL_CHARS = 4096


class PageError(Exception):
    """Why one URL could not be read, in words for the caller."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def try_another(self) -> bool:
        """Whether another reader may get the page. Sites block bots with these statuses."""
        return self.status in (403, 429, 503)


class NeedsAnotherReaderError(PageError):
    """The page has its text in a form that this reader cannot use: in scripts, or in images."""

    try_another = True


class ObstacleError(PageError):
    """The site sent a challenge, a login page or an error page, with a status that says all is well."""

    try_another = True


class NeedsScriptsError(NeedsAnotherReaderError):
    """The page has scripts and next to no text, so a browser may find more."""


class Fetched(NamedTuple):
    url: str  # after redirects
    media_type: str
    charset: str | None
    body: bytes
    etag: str | None = None
    last_modified: str | None = None
    storable: bool = True
    unchanged: bool = False


class Link(NamedTuple):
    url: str
    text: str


class OutlineEntry(NamedTuple):
    title: str
    level: int  # 1 for a section that is inside no other
    section: str  # the name that `find_section` takes; no two entries share one
    chars: int  # with its subsections


@dataclass(slots=True)
class ParsedPage:
    title: str = ""
    content: str = ""
    links: list[Link] = field(default_factory=list)
    outline: list[OutlineEntry] | None = None  # its top level, or None if that is still to be found
    author: str | None = None
    published: str | None = None
    refresh: str | None = None  # where a meta refresh leads; nothing else is then filled
    note: str = ""  # what is missing from the content, as the rest of a sentence that starts with the URL
    hurried: bool = False  # parsing was cut short by the deadline, so the content is not cached


def absolute_url(address: str, base: str) -> str:
    """Where a page's link leads, or "" if that is malformed or too long."""
    try:
        target = urljoin(base, address)
    except ValueError:
        return ""
    return target if len(target) <= MAX_URL_CHARS else ""

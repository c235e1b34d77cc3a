"""Requests of extract, crawl and map. They validate for every interface, and define the tool and OpenAPI schemas."""

import json
import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from balancer.core.canonical_url import MAX_URL_CHARS, locate
from balancer.core.field_types import MAX_QUERY_CHARS, Fallback, Items, Name, Number, RecordingName, Replay, Text, Word
from balancer.core.request import Request
from pagetext.characters import one_line
from pagetext.pages import Format
from pagetext.path_patterns import PathPatterns, compiled
from providers.reading import Operation, Reading, SitemapUse

MAX_URLS = 20
MAX_PAGES = 100
MAX_LINKS = 1000
MAX_PATTERNS = 100
MAX_PATTERN_CHARS = 500

_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
# With or without a scheme. A password may hold "/", "?" or "#", and is then told from a port by not being a number.
_CREDENTIALS = re.compile(r"\A((?:[\w+.-]{1,32}:)?[/\\]{1,3})?(?:[^/?#]*@|[^/?#:@\[]*:(?!\d*[/?#]).*@)")
_BETWEEN_URLS = re.compile(r"""["']?\s?[,;\s]\s?["']?(?=https?://)|\n""")


def url_problem(url: str) -> str | None:
    """Why the URL cannot be read, or None if it can."""
    if len(url) > MAX_URL_CHARS:
        return f"is over {MAX_URL_CHARS:,} characters"
    if _CREDENTIALS.match(url):
        return "must not hold a user name or password"
    with suppress(ValueError):
        if locate(url) is not None and urlsplit(url).port != 0:
            return None
    return "is not an http or https URL"


def _normalized(url: str, info: ValidationInfo) -> str:
    """Adds a missing scheme. Masks a password and cuts an overlong URL, since the reply and the audit show it."""
    masked = _CREDENTIALS.sub(r"\1***@", url)[: MAX_URL_CHARS + 1].replace(" ", "%20")
    if "***@" in masked and info.context:
        info.context.unmasked_urls[masked] = url[: MAX_URL_CHARS + 1].replace(" ", "%20")
    return f"https://{masked}" if _BARE_HOST.match(masked) else masked


def _link(url: str) -> str:
    if problem := url_problem(url):
        raise ValueError(problem)
    return url


def _listed(value: object) -> object:
    urls = _split(value.strip()) if isinstance(value, str) else value
    if isinstance(urls, list) and len(urls) > MAX_URLS:  # checked here, as pydantic would first validate every entry
        raise ValueError(f"must have at most {MAX_URLS} URLs")
    return urls


def _split(text: str) -> list[str]:
    """Splits a text into URLs. A comma can be part of a URL, so text is split only where another URL begins."""
    lines = (text[1:-1].strip().strip("\"'") if text[:1] + text[-1:] == "[]" else text).split("\n")
    # Single spaces keep the pattern linear. A blank line is not a URL.
    return _BETWEEN_URLS.split("\n".join(filter(None, map(one_line, lines))), MAX_URLS)


def _some_link(urls: tuple[str, ...]) -> tuple[str, ...]:
    """Drops repeats, and refuses the list only if no URL in it can be read."""
    if all(map(url_problem, urls)):
        raise ValueError(f"entry 1 {url_problem(urls[0])}")
    return tuple(dict.fromkeys(urls))


def _pattern_list(value: object) -> object:
    """A text is one pattern, since a comma can be part of it, unless it is a list written as JSON."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if value.lstrip().startswith('["'):
            return json.loads(value)
    return [value]


def _valid_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    compiled(patterns)
    return tuple(filter(None, patterns))  # a blank one would match every path


Patterns = Annotated[
    tuple[Annotated[Text, Field(max_length=MAX_PATTERN_CHARS)], ...],
    Field(max_length=MAX_PATTERNS, fail_fast=True),
    BeforeValidator(_pattern_list),
    AfterValidator(_valid_patterns),
]
Url = Annotated[Text, AfterValidator(_normalized)]
Words = Annotated[Text, Field(max_length=MAX_QUERY_CHARS)]
Budget = Annotated[int, Field(ge=1, le=10**9), Number]

_FORMAT = "text has no markup."
_BUDGET = "Budget for the whole reply."


class ReadingRequest(Request):
    providers: Annotated[tuple[Name, ...], Field(max_length=50), Items] = Field(
        (), description="Names of providers to prefer, in order. direct is Bowen's own reader."
    )
    fallback: Fallback = Field(True, description="false allows only the providers named.")
    timeout: Annotated[float, Field(gt=0, le=600), Number] | None = Field(
        None, description="Deadline for the whole call, in seconds."
    )
    recording: RecordingName = None
    replay: Replay = False

    def reading(self) -> Reading:
        """Converts the request to the `Reading` that adapters take. `CallDetails.added_to` completes it."""
        raise NotImplementedError

    @property
    def subject(self) -> str:
        return " ".join(self.reading().urls)


class ExtractRequest(ReadingRequest):
    urls: Annotated[
        tuple[Url, ...],
        Field(min_length=1, max_length=MAX_URLS),
        BeforeValidator(_listed),
        AfterValidator(_some_link),
    ] = Field(description=f"The pages to read, up to {MAX_URLS}.")
    query: Words | None = Field(None, description="What you look for in the pages.")
    format: Annotated[Format, Word] = Field("markdown", description=_FORMAT)
    max_chars: Budget | None = Field(None, description=_BUDGET)
    offset: Annotated[int, Field(ge=0, le=10**9), Number] = Field(
        0, description="To read on, the next_offset of the part before."
    )
    outline: bool = Field(False, description="true lists each page's sections, in place of its text.")
    section: Words | None = Field(
        None, description="Read only this section: a name from the outline, a URL's fragment, or a heading's words."
    )
    cache: bool = Field(True, description="false skips the page cache.")

    def reading(self) -> Reading:
        return Reading("extract", self.urls, self.format)


class SiteRequest(ReadingRequest):
    url: Annotated[Url, AfterValidator(_link)] = Field(description="The page to start from.")
    max_depth: Annotated[int, Field(ge=1, le=5), Number] = Field(1, description="How many links away to go, 1 to 5.")
    instructions: Words | None = Field(None, description="Which pages you want, in plain words.")
    sitemap: Annotated[SitemapUse, Word] = Field("include", description="Whether to use sitemaps and llms.txt.")
    include_paths: Patterns = Field((), description="Only paths that match one of these regexes, such as ^/docs/.")
    exclude_paths: Patterns = Field((), description="Never paths that match one of these regexes.")

    def _site_reading(self, operation: Operation, form: Format, limit: int) -> Reading:
        wanted = (self.max_depth, limit, self.instructions or "")
        paths = PathPatterns(self.include_paths, self.exclude_paths)
        return Reading(operation, (self.url,), form, *wanted, sitemap=self.sitemap, paths=paths)

    @property
    def query(self) -> str | None:
        """The text used to choose which passages to keep when a page is too long."""
        return self.instructions


class CrawlRequest(SiteRequest):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGES), Number] = Field(
        10, description=f"The most pages to read, 1 to {MAX_PAGES}."
    )
    format: Annotated[Format, Word] = Field("markdown", description=_FORMAT)
    max_chars: Budget | None = Field(None, description=_BUDGET)

    def reading(self) -> Reading:
        return self._site_reading("crawl", self.format, self.limit)


class MapRequest(SiteRequest):
    limit: Annotated[int, Field(ge=1, le=MAX_LINKS), Number] = Field(
        50, description=f"The most URLs to list, 1 to {MAX_LINKS}."
    )

    def reading(self) -> Reading:
        return self._site_reading("map", "text", self.limit)

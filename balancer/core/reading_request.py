"""The reading requests. They validate for every interface, and yield the tool and OpenAPI schemas."""

import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from balancer.core.canonical_url import MAX_URL_CHARS, locate
from balancer.core.request import MAX_QUERY_CHARS, Fallback, Items, Name, Number, Request, Text, Word
from balancer.core.text import one_line
from providers.reading import Format

MAX_URLS = 20
MAX_PAGES = 100
MAX_LINKS = 1000

_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_CREDENTIALS = re.compile(r"\A(\w{1,16}://)[^/?#]*@")
_BETWEEN_URLS = re.compile(r"""["']?\s?[,;\s]\s?["']?(?=https?://)|\n""")


def flaw(url: str) -> str | None:
    """Why it cannot be read."""
    if len(url) > MAX_URL_CHARS:
        return f"is over {MAX_URL_CHARS:,} characters"
    if _CREDENTIALS.match(url):
        return "must not hold a user name or password"
    with suppress(ValueError):
        if locate(url) is not None and urlsplit(url).port != 0:
            return None
    return "is not an http or https URL"


def _tidied(url: str) -> str:
    """A flaw stays, but not the password or the bulk, since the reply and the audit name the URL."""
    url = _CREDENTIALS.sub(r"\1***@", url)[: MAX_URL_CHARS + 1]
    return (f"https://{url}" if _BARE_HOST.match(url) else url).replace(" ", "%20")


def _link(url: str) -> str:
    if problem := flaw(url):
        raise ValueError(problem)
    return url


def _listed(value: object) -> object:
    urls = _split(value.strip()) if isinstance(value, str) else value
    if isinstance(urls, list) and len(urls) > MAX_URLS:  # pydantic would first look at every bad one
        raise ValueError(f"must have at most {MAX_URLS} URLs")
    return urls


def _split(text: str) -> list[str]:
    """A comma can be part of a URL, so text is split only where another URL begins."""
    lines = (text[1:-1].strip().strip("\"'") if text[:1] + text[-1:] == "[]" else text).split("\n")
    # Single spaces keep the pattern linear. A blank line is not a URL.
    return _BETWEEN_URLS.split("\n".join(filter(None, map(one_line, lines))), MAX_URLS)


def _some_link(urls: tuple[str, ...]) -> tuple[str, ...]:
    """A bad URL among good ones fails alone."""
    if all(map(flaw, urls)):
        raise ValueError(f"{urls[0][:60]!r} {flaw(urls[0])}")
    return tuple(dict.fromkeys(urls))


Url = Annotated[Text, AfterValidator(_tidied)]
Words = Annotated[Text, Field(max_length=MAX_QUERY_CHARS)]
Budget = Annotated[int, Field(ge=1, le=10**9), Number]

_FORMAT = "markdown, or text without markup."
_BUDGET = "Budget for all text in the reply. Titles and URLs are always kept."


class ReadingRequest(Request):
    providers: Annotated[tuple[Name, ...], Field(max_length=50), Items] = Field(
        (), description="Names of providers to prefer, in order. direct is Bowen's own reader."
    )
    fallback: Fallback = Field(True, description="false allows only the providers named.")
    timeout: Annotated[float, Field(gt=0, le=600), Number] | None = Field(
        None, description="Deadline for the whole call, in seconds."
    )


class ExtractRequest(ReadingRequest):
    urls: Annotated[
        tuple[Url, ...],
        Field(min_length=1, max_length=MAX_URLS),
        BeforeValidator(_listed),
        AfterValidator(_some_link),
    ] = Field(description=f"The pages to read, up to {MAX_URLS}.")
    query: Words | None = Field(None, description="What you look for. A page that must be cut keeps what matches it.")
    format: Annotated[Format, Word] = Field("markdown", description=_FORMAT)
    max_chars: Budget | None = Field(None, description=_BUDGET)


class SiteRequest(ReadingRequest):
    url: Annotated[Url, AfterValidator(_link)] = Field(description="The page to start from.")
    max_depth: Annotated[int, Field(ge=1, le=5), Number] = Field(1, description="How many links away to go, 1 to 5.")
    instructions: Words | None = Field(None, description="Which pages you want, in plain words.")


class CrawlRequest(SiteRequest):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGES), Number] = Field(
        10, description=f"The most pages to read, 1 to {MAX_PAGES}."
    )
    format: Annotated[Format, Word] = Field("markdown", description=_FORMAT)
    max_chars: Budget | None = Field(None, description=_BUDGET)


class MapRequest(SiteRequest):
    limit: Annotated[int, Field(ge=1, le=MAX_LINKS), Number] = Field(
        50, description=f"The most URLs to list, 1 to {MAX_LINKS}."
    )

"""Runs an extract, crawl or map call against one provider, and cleans the pages that it returns."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from balancer.core.canonical_url import locate
from balancer.core.config import ProviderConfig
from balancer.core.text import complaint
from balancer.upstream.operation import AttemptResult, Operation
from fairshare.errors import Overloaded
from pagetext.characters import one_line, printable
from pagetext.document.syntax import without_data_images
from pagetext.document.views import top_outline_of
from pagetext.obstacles import obstacle
from pagetext.pages import PageError
from pagetext.workers import WorkerError, run_on_text
from providers.domains import REDIRECT_NOT_ALLOWED
from providers.exchange import Send
from providers.parsing.markup import from_markdown
from providers.path_filter import with_wanted_paths
from providers.reading import Failure, Page, Read, Reading
from providers.values import Endpoint

_MAX_TITLE_CHARS = 300
_MAX_CHARS_ON_THE_LOOP = 50_000
_CHARS_AN_ENTRY = 300
SHARE_FOR_PAGES = 0.85  # of a call's time; the rest is for the provider's reply to arrive
_SHARE_WITH_A_SUCCESSOR = 2 / 3
_SHARE_OF_OWN_EXTRACT = 0.5  # when a vendor is still to get what Bowen's own reader cannot read
_SECONDS_FOR_OUTLINES = 2.0
_NOTHING = "nothing came back for it"
_HEADING = re.compile(r"^#{1,2} +(\S.*)", re.MULTILINE)


class ReadOperation(Operation[Read]):
    def __init__(self, reading: Reading, deadline: float, last_provider: str) -> None:
        self.reading = reading
        self.profile = reading.operation
        self._deadline, self._last_provider = deadline, last_provider
        self._seconds = deadline - asyncio.get_running_loop().time()

    def credits(self, provider: ProviderConfig) -> float:
        return provider.adapter.reading_credits(self.reading)

    def timeout(self, provider: ProviderConfig) -> float:
        is_last = provider.name == self._last_provider
        if self.reading.operation != "extract":
            return round(self._seconds * (1 if is_last else _SHARE_WITH_A_SUCCESSOR), 1) + 0.1
        # With `site_seconds`, a slow site already leaves time for the next reader.
        if is_last or provider.adapter.role != "own_reader" or self.reading.site_seconds:
            return provider.timeout
        return min(provider.timeout, round(self._seconds * _SHARE_OF_OWN_EXTRACT, 1) + 0.1)

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return False  # a slow read usually means a slow site, which a hedge would wait for too

    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[Read]:
        seconds = min(self.timeout(provider), self._deadline - asyncio.get_running_loop().time())
        ends = asyncio.get_running_loop().time() + seconds
        reading = replace(self.reading, seconds=seconds * SHARE_FOR_PAGES, proxy=provider.proxy)
        read = await provider.adapter.read(reading, endpoint, send)
        if reading.format == "text" and reading.operation != "map" and not read.in_format:
            await _find_outlines(read, min(_SECONDS_FOR_OUTLINES, (ends - asyncio.get_running_loop().time()) / 2))
        is_own = provider.adapter.role == "own_reader"
        if _bulk(read) > _MAX_CHARS_ON_THE_LOOP:
            await asyncio.to_thread(_clean, read, reading, endpoint.key, is_own=is_own)
        else:
            _clean(read, reading, endpoint.key, is_own=is_own)
        if any(reading.paths) and not read.paths_applied:
            await _apply_paths(read, reading, provider.name)
        return AttemptResult(provider, read, not read.pages, read.credits, read.cost)


async def _find_outlines(read: Read, seconds: float) -> None:
    """Takes the outlines from the pages' Markdown, since the plain text that is made of it shows no headings."""
    clock = asyncio.get_running_loop().time
    until = clock() + seconds
    with suppress(WorkerError, Overloaded):  # the pages are paid for, so they are kept
        for page in read.pages:
            text = page.content
            page.outline = await run_on_text(top_outline_of, text, timeout=until - clock(), chars=len(text))


async def _apply_paths(read: Read, reading: Reading, provider: str) -> None:
    try:
        wanted = await with_wanted_paths([page.url for page in read.pages], reading.paths)
    except (PageError, Overloaded) as error:  # the pages are paid for, so they are kept
        read.notes.append(f"The pages are not filtered: {error}.")
        return
    if len(wanted) < len(read.pages):
        read.notes.append(f"{provider} takes no path patterns, so they were applied to its {len(read.pages)} pages.")
    read.pages = [page for page in read.pages if page.url in wanted]


def identity(url: str) -> str:
    return located[1] if (located := locate(url)) else ""


def _bulk(read: Read) -> int:
    """Estimates the work of cleaning a provider's response, in characters of text."""
    pages = sum(_CHARS_AN_ENTRY + len(each.url) + len(each.title) + len(each.content) for each in read.pages)
    return pages + sum(_CHARS_AN_ENTRY + len(each.url) + len(each.error) for each in read.failed)


def _screen(read: Read) -> None:
    """Does for a vendor's pages what Bowen's own reader does as it parses: fails obstacles, and drops images' data."""
    pages = []
    for page in read.pages:
        page.content = without_data_images(page.content)
        if page.content and (cause := obstacle(page.title, page.content)):
            read.failed.append(Failure(page.url, cause, try_another=True))
        else:
            pages.append(page)
    read.pages = pages


def _clean(read: Read, reading: Reading, secret: str, *, is_own: bool) -> None:
    """Normalizes a provider's pages and errors in place, and drops duplicates and pages with no text."""
    if not is_own:
        _screen(read)
    errors = {_link(each.url): complaint(each.error, secret) for each in read.failed}
    pages: dict[str, Page] = {}
    forbidden = False
    for page in read.pages:
        url = _link(page.url)
        if not reading.permits(url):
            forbidden = True
        elif reading.operation != "map" and not (page.unchanged or page.content.strip()):
            errors[url] = "the page has no text"
        elif identity(url):
            pages.setdefault(url, _cleaned(url, page, strip=reading.format == "text" and not read.in_format))
    if reading.operation == "extract":
        try_another = {identity(_link(each.url)) for each in read.failed if each.try_another}
        read.pages, failed = _as_asked(reading.urls, pages, errors, REDIRECT_NOT_ALLOWED if forbidden else _NOTHING)
        read.failed = [replace(each, try_another=identity(each.url) in try_another) for each in failed]
    else:
        distinct = {identity(url): page for url, page in reversed(pages.items())}
        read.pages = [page for url, page in pages.items() if distinct[identity(url)] is page][: reading.limit]
        failed = [Failure(url, error) for url, error in errors.items() if identity(url) and reading.permits(url)]
        read.failed = failed[: reading.limit]
    read.notes = [one_line(note) for note in read.notes]


def _as_asked(
    urls: tuple[str, ...], pages: dict[str, Page], errors: dict[str, str], usual_cause: str
) -> tuple[list[Page], list[Failure]]:
    """Matches pages and errors to the URLs asked for, which a provider may have spelt differently."""
    strays = {identity(url): page for url, page in pages.items() if url not in urls}
    causes = {identity(url): error for url, error in errors.items()}
    found = {url: page for url in urls if (page := pages.get(url) or strays.get(identity(url)))}
    missing = [url for url in urls if url not in found and identity(url) not in causes]
    unclaimed = [page for key, page in strays.items() if key not in map(identity, urls)]
    if len(missing) == len(unclaimed) == 1:  # assume the provider listed the page under its redirect target
        found[missing[0]] = unclaimed[0]
    return (
        [replace(page, url=url) for url, page in found.items()],
        [Failure(url, errors.get(url) or causes.get(identity(url)) or usual_cause) for url in urls if url not in found],
    )


def _link(url: str) -> str:
    return url.strip().replace(" ", "%20")


def _cleaned(url: str, page: Page, *, strip: bool) -> Page:
    content = printable(page.content).strip()
    heading = _HEADING.search(content[:2000])
    title = one_line(page.title or (from_markdown(heading[1]) if heading else ""))[:_MAX_TITLE_CHARS]
    author = one_line(page.author)[:_MAX_TITLE_CHARS] if page.author else None
    return replace(page, url=url, title=title, author=author, content=from_markdown(content) if strip else content)

"""Reads the pages that a call names. One page's failure never fails the rest."""

import asyncio
from contextlib import suppress

from fairshare.errors import Overloaded
from pagetext.pages import Fetched, Format, Link, NeedsAnotherReaderError, NeedsScriptsError, PageError, ParsedPage
from providers.direct.addresses import text_addresses
from providers.direct.browser.program import find_browser
from providers.direct.capacity import Admission
from providers.direct.document import read_document
from providers.direct.fetch import PageFetch, Route
from providers.domains import REDIRECT_NOT_ALLOWED
from providers.reading import Failure, Page, Read, Reading

MAX_CALL_CHARS = 4_000_000
CHARS_ALWAYS_KEPT = 100_000

_SECONDS_TO_REPORT = 0.05  # rendering ends this long before the page's time, so that the failure says why


class SlowSiteError(PageError):
    """The site took longer to send the page than the call waits for one."""


class PageReader:
    """Fetches and parses one page, following its meta refresh, and renders it if it needs JavaScript."""

    def __init__(
        self, page_fetch: PageFetch, form: Format | None, *, links: bool = False, site_seconds: float | None = None
    ) -> None:
        self._page_fetch, self._form, self._links, self._site_seconds = page_fetch, form, links, site_seconds
        self._parsing = False
        self.rendered = False
        self.links: list[Link] = []  # of the page that was read

    async def read(
        self, url: str, limit: asyncio.Timeout, validators: tuple[str | None, str | None] = (None, None)
    ) -> Page:
        """Reads a page, whose `url` is the one after redirects. Raises PageError, Overloaded or TimeoutError."""
        with self._page_fetch:
            while True:
                self._parsing = False
                fetched = await self._fetch(url, validators)
                if fetched.unchanged:
                    return self._page(fetched, ParsedPage())
                self._parsing = True
                until = limit.when() or 0
                try:
                    document = await read_document(fetched, self._form, until, links=self._links)
                except NeedsScriptsError as error:
                    document, problem = None, str(error)
                has_scripts = "html" in fetched.media_type and b"<script" in fetched.body
                fetched = fetched._replace(body=b"")  # what follows releases the body's memory reservation
                if document is None:
                    return await self._render(fetched, problem, until)
                if document.refresh:
                    url = document.refresh
                    continue
                if has_scripts and self._form is None and self._links and not document.links:
                    with suppress(PageError):  # a map goes on without the links that scripts add
                        return await self._render(fetched, "", until)
                return self._page(fetched, document)

    async def _render(self, shell: Fetched, problem: str, until: float) -> Page:
        """Reads the page in a browser. A failure's message starts with `problem`, which is why it took one."""
        self._page_fetch.room.release()
        until -= _SECONDS_TO_REPORT
        if self._site_seconds:
            until = min(until, asyncio.get_running_loop().time() + self._site_seconds)
        try:
            launch = find_browser()
            from providers.direct.browser.render import render  # only an install with the extra pays for the import

            shown = await render(launch, shell.url, self._page_fetch.route, self._form, until, links=self._links)
        except TimeoutError:
            raise NeedsAnotherReaderError(f"{problem}; the browser had not rendered it in time") from None
        except PageError as error:
            if str(error) == REDIRECT_NOT_ALLOWED:  # these words keep the page from a vendor too
                raise
            kind = NeedsAnotherReaderError if error.try_another else PageError
            raise kind(f"{problem}; {error}") from None
        self.rendered = True
        self._page_fetch.private |= shown.private
        # The shell's ETag and date say nothing of what its scripts load.
        fetched = shell._replace(url=shown.url, etag=None, last_modified=None)
        return self._page(fetched, shown.document)

    async def _fetch(self, url: str, validators: tuple[str | None, str | None]) -> Fetched:
        try:
            async with asyncio.timeout(self._site_seconds):
                return await self._page_fetch.get(url, validators)
        except TimeoutError:
            raise SlowSiteError(self.why_late(self._site_seconds or 0)) from None

    def _page(self, fetched: Fetched, document: ParsedPage) -> Page:
        self.links = document.links
        return Page(
            fetched.url,
            document.title,
            document.content,
            author=document.author,
            published=document.published,
            etag=fetched.etag,
            last_modified=fetched.last_modified,
            storable=fetched.storable and not document.hurried,
            must_revalidate=self._page_fetch.must_revalidate,
            unchanged=fetched.unchanged,
            private=self._page_fetch.private,
            note=document.note,
            outline=document.outline,
        )

    def why_late(self, seconds: float) -> str:
        """The error message for a timeout, which says whether the site or Bowen was slow."""
        if self._page_fetch.room.waited > seconds / 2:
            return f"Bowen was too busy to read the page in {seconds:.3g} s"
        if self._parsing:
            return f"the page was fetched, but Bowen had not parsed it after {seconds:.3g} s"
        return f"the page is too slow: it was not read in {seconds:.3g} s"


async def extract(reading: Reading, until: float, route: Route, admission: Admission) -> Read:
    """Reads the URLs, and returns what was read by `until`. Raises Overloaded if overload left no page read."""
    read = Read(in_format=True)
    overloads: list[Overloaded] = []

    async def one(url: str) -> None:
        try:
            page = await _read_text(url, reading, until, route, read.notes)
        except PageError as error:
            read.failed.append(Failure(url, str(error), error.try_another))
        except Overloaded as error:
            overloads.append(error)
            read.failed.append(Failure(url, str(error)))
        else:
            keep(url, page)

    def keep(url: str, page: Page) -> None:
        if len(page.content) > CHARS_ALWAYS_KEPT:
            chars = len(page.content) + sum(len(each.content) for each in read.pages)
            if chars > MAX_CALL_CHARS or not admission.keep(page.content):
                page.content, page.storable, read.partial = page.content[:CHARS_ALWAYS_KEPT], False, True
                page.note = f"was cut at {CHARS_ALWAYS_KEPT:,} characters for lack of room; ask for it alone"
        page.url = url
        read.pages.append(page)

    await asyncio.gather(*map(one, reading.urls))
    if overloads and not read.pages:
        raise overloads[0]
    return read


async def _read_text(url: str, reading: Reading, until: float, route: Route, notes: list[str]) -> Page:
    """Reads the address that has the URL's text, with a note, or else the URL. Raises PageError or Overloaded."""

    async def read(address: str) -> Page:
        reader = PageReader(PageFetch(route), reading.format, site_seconds=reading.site_seconds)
        validators = reading.validators.get(url, (None, None)) if address == url else (None, None)
        try:
            async with asyncio.timeout_at(until) as limit:
                return await reader.read(address, limit, validators)
        except TimeoutError:
            raise SlowSiteError(reader.why_late(reading.seconds)) from None

    for address in text_addresses(url):
        try:
            page = await read(address)
        except SlowSiteError:
            raise
        except PageError:
            continue
        page.etag = page.last_modified = None  # they are not the URL's own
        notes.append(f"{url} was read from {address}.")
        return page
    return await read(url)

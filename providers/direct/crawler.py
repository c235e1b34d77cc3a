"""Walks a site. One page's failure never fails the rest."""

import asyncio
import re
from collections import deque
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from fairshare.errors import Overloaded
from pagetext.pages import Link, PageError
from providers.direct.addresses import site_of
from providers.direct.capacity import Admission
from providers.direct.extract import PageReader
from providers.direct.fetch import PageFetch, Route
from providers.direct.robots import RobotsPolicy
from providers.parsing.relevance import fold, query_terms
from providers.reading import Failure, Page, Read, Reading

_PAGE_SECONDS = 15.0
_MAX_PAGES_FOR_A_MAP = 100
_MAX_LINKS_KNOWN = 5000
_MAX_CHARS = 20_000_000
_NOT_A_PAGE = re.compile(r"\.(png|jpe?g|gif|webp|svg|ico|css|js|woff2?|zip|gz|tar|exe|dmg|mp[34])$", re.IGNORECASE)
_FORBIDDEN = "the site's robots.txt forbids crawling it"


class Crawl:
    """Breadth first, one request at a time, within the site of the first page."""

    def __init__(self, reading: Reading, until: float, pace: float, route: Route, admission: Admission) -> None:
        self._reading, self._until, self._route, self._admission = reading, until, route, admission
        self._mapping = reading.operation == "map"
        self._robots = RobotsPolicy(pace, route, admission)
        self._terms = [term for term in query_terms(reading.instructions) if len(term) > 1 or not term.isascii()]
        self._site: tuple[str, int | None] | None = None  # known once the first page has stopped redirecting
        self._queue = deque([(reading.url, 0)])
        self._known = {_page_key(reading.url)}
        self._visited: set[object] = set()
        self._read = Read(in_format=True)

    async def run(self) -> Read:
        read, reading = self._read, self._reading
        requests_left = _MAX_PAGES_FOR_A_MAP if self._mapping else 2 * reading.limit + 10
        try:
            async with asyncio.timeout_at(self._until):
                while self._queue and requests_left and len(read.pages) < reading.limit:
                    requests_left, known = requests_left - 1, len(read.pages)
                    await self._page_fetch(*self._queue.popleft())
                    if sum(len(page.content) for page in read.pages) > _MAX_CHARS:
                        read.partial = True
                        read.notes.append(f"The crawl stopped at its limit of {_MAX_CHARS:,} characters.")
                        break
                    if read.pages[known:]:
                        self._admission.require(read.pages[known].content)
            if self._queue and not requests_left and len(read.pages) < reading.limit:
                read.partial = True
                read.notes.append("It stopped at its limit of requests, with links still unread.")
        except TimeoutError:
            read.partial = True
            read.notes.append("Time ran out before the whole site was seen.")
            if not read.pages:
                read.failed.append(
                    Failure(reading.url, f"the page is too slow: it was not read in {reading.seconds:.3g} s")
                )
        except Overloaded as error:
            if not read.pages:
                raise
            read.partial = True
            read.notes.append(f"It stopped early: {error}.")
        if reading.instructions:
            read.notes.append("direct cannot follow instructions; it took first the links that share their words.")
        return read

    async def _page_fetch(self, url: str, depth: int) -> None:
        loop = asyncio.get_running_loop()

        async def before_each(hop: str) -> None:
            if self._site and site_of(hop) != self._site:
                raise PageError("it redirects to another site")
            if await self._robots.forbidden([hop]):
                raise PageError(_FORBIDDEN)
            left = (limit.when() or 0) - loop.time()
            limit.reschedule(None)  # the pause between requests does not count toward the page's timeout
            await self._robots.wait_for_turn(hop)
            limit.reschedule(loop.time() + left)

        reader = PageReader(
            PageFetch(self._route, before_each), None if self._mapping else self._reading.format, links=True
        )
        try:
            async with asyncio.timeout(_PAGE_SECONDS) as limit:
                page, document = await reader.read(url, limit)
        except (PageError, TimeoutError) as error:
            self._read.failed.append(Failure(url, str(error) or reader.why_late(_PAGE_SECONDS)))
            return
        if (key := _page_key(page.url)) in self._visited:
            return
        self._site = self._site or site_of(page.url)
        self._visited.add(key)
        self._known.add(key)
        if not (self._mapping and depth):
            self._read.pages.append(page)
        if document.note:
            self._read.notes.append(f"{page.url} {document.note}.")
        if depth < self._reading.max_depth:
            await self._follow(document.links, depth + 1)

    async def _follow(self, links: list[Link], depth: int) -> None:
        links = await asyncio.to_thread(self._new_links, links)
        forbidden = await self._forbidden(links) if self._mapping else set()
        for link in links:
            if len(self._read.pages) >= self._reading.limit or len(self._known) >= _MAX_LINKS_KNOWN:
                return
            self._admission.require(2 * link.url)  # the URL is stored twice: in `_queue` and in `_known`
            self._known.add(_page_key(link.url))
            if link.url in forbidden:
                continue
            if self._mapping:
                self._read.pages.append(Page(link.url))
            path = urlsplit(link.url).path.lower()
            # A map wants only links, and none are read from a PDF.
            is_page = not (_NOT_A_PAGE.search(path) or (self._mapping and path.endswith(".pdf")))
            if is_page and (depth < self._reading.max_depth or not self._mapping):
                self._queue.append((link.url, depth))

    async def _forbidden(self, links: list[Link]) -> set[str]:
        by_origin: dict[tuple[str, ...], list[str]] = {}
        for link in links:
            by_origin.setdefault(urlsplit(link.url)[:2], []).append(link.url)
        forbidden: set[str] = set()
        for urls in by_origin.values():
            with suppress(PageError, ValueError):
                forbidden.update(await self._robots.forbidden(urls))
        return forbidden

    def _new_links(self, links: list[Link]) -> list[Link]:
        """The unseen, permitted links to this site, best first.

        Links that match the instructions come first, then those under the first page's path, then under its parent.
        """
        new: dict[object, Link] = {}
        for link in links:
            with suppress(ValueError):
                parts = urlsplit(link.url)
                if parts.scheme in ("http", "https") and not parts.username and site_of(link.url) == self._site:
                    new.setdefault(_page_key(link.url), link)
        own = urlsplit(self._reading.url).path.rstrip("/")
        folders = (f"{own}/", f"{own.rpartition('/')[0]}/")

        def place(link: Link) -> tuple[int, list[bool]]:
            path = urlsplit(link.url).path
            words = fold(f"{link.text} {unquote(path)}")
            return -sum(term in words for term in self._terms), [not path.startswith(each) for each in folders]

        unseen = (link for key, link in new.items() if key not in self._known and self._reading.permits(link.url))
        return sorted(unseen, key=place)


def _page_key(url: str) -> object:
    parts = urlsplit(url)
    return site_of(url), unquote(parts.path).rstrip("/"), parts.query

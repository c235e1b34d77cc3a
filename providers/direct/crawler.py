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
from providers.direct.fetch import TEXT, TEXT_AND_LINKS, PageFetch, Route
from providers.direct.robots import RobotsPolicy
from providers.direct.sitemaps import Sitemaps
from providers.parsing.relevance import fold, query_terms
from providers.path_filter import with_wanted_paths
from providers.reading import Failure, Page, Read, Reading

PAGE_SECONDS = 15.0
_MAX_PAGES_FOR_A_MAP = 100
_MAX_LINKS_KNOWN = 5000
MAX_CHARS = 20_000_000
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
        self._unwanted_start: Page | None = None
        self._read = Read(in_format=True, paths_applied=True)

    async def run(self) -> Read:
        read, reading = self._read, self._reading
        requests_left = _MAX_PAGES_FOR_A_MAP if self._mapping else 2 * reading.limit + 10
        try:
            async with asyncio.timeout_at(self._until):
                while self._queue and requests_left and len(read.pages) < reading.limit:
                    requests_left, known = requests_left - 1, len(read.pages)
                    await self._page_fetch(*self._queue.popleft())
                    if sum(len(page.content) for page in read.pages) > MAX_CHARS:
                        read.partial = True
                        read.notes.append(f"The crawl stopped at its limit of {MAX_CHARS:,} characters.")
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
        except PageError as error:  # the path patterns could not be applied
            read.partial = True
            read.failed.append(Failure(reading.url, str(error)))
        if self._unwanted_start and not read.pages:  # with no page, a vendor would be paid to find the same
            read.pages.append(self._unwanted_start)
            read.notes.append("No page matches the path patterns, so only the first is given.")
        if reading.instructions:
            read.notes.append("direct cannot follow instructions; it took first the links that share their words.")
        return read

    async def _require_allowed(self, url: str) -> None:
        if self._site and site_of(url) != self._site:
            raise PageError("it redirects to another site")
        if await self._robots.forbidden([url]):
            raise PageError(_FORBIDDEN)

    async def _before_request(self, url: str, limit: asyncio.Timeout | None = None) -> None:
        """Raises PageError if the URL may not be requested, and otherwise waits for the site's turn."""
        await self._require_allowed(url)
        if limit is None:
            await self._robots.wait_for_turn(url)
            return
        loop = asyncio.get_running_loop()
        left = (limit.when() or 0) - loop.time()
        limit.reschedule(None)  # the pause between requests does not count toward the page's timeout
        await self._robots.wait_for_turn(url)
        limit.reschedule(loop.time() + left)

    async def _page_fetch(self, url: str, depth: int) -> None:
        reading = self._reading
        needs_links = depth < reading.max_depth and reading.sitemap != "only"
        wanted = TEXT_AND_LINKS if needs_links else TEXT
        page_fetch = PageFetch(self._route, lambda hop: self._before_request(hop, limit), wanted)
        reader = PageReader(page_fetch, None if self._mapping else reading.format, links=needs_links)
        try:
            async with asyncio.timeout(PAGE_SECONDS) as limit:
                page = await reader.read(url, limit)
                if reader.rendered:  # its scripts may have led elsewhere
                    await self._require_allowed(page.url)
        except (PageError, TimeoutError) as error:
            self._read.failed.append(Failure(url, str(error) or reader.why_late(PAGE_SECONDS)))
            if not depth and isinstance(error, PageError) and error.status == 404:  # a folder may have no page
                self._site = site_of(url)
                await self._follow(await self._listed(url), 1)
            return
        if (key := _page_key(page.url)) in self._visited:
            return
        self._site = self._site or site_of(page.url)
        self._visited.add(key)
        self._known.add(key)
        if not (self._mapping and depth):
            await self._keep(page, is_start=not depth)
        listed = [] if depth else await self._listed(page.url)
        await self._follow(reader.links + listed, depth + 1)

    async def _keep(self, page: Page, *, is_start: bool) -> None:
        if await with_wanted_paths([page.url], self._reading.paths):  # a redirect may have changed the path
            self._read.pages.append(page)
        elif is_start:
            self._unwanted_start = page

    async def _listed(self, start: str) -> list[Link]:
        """The pages in the sitemaps, which count as one link away from the start."""
        if self._reading.sitemap == "skip" or len(self._read.pages) >= self._reading.limit:
            return []
        sitemaps = Sitemaps(self._reading, self._route, self._admission, self._may_follow, self._before_request)
        seconds = (self._until - asyncio.get_running_loop().time()) / 2
        pages = await sitemaps.pages(start, await self._robots.sitemaps(start), seconds)
        self._read.notes += sitemaps.notes
        self._read.partial |= bool(sitemaps.notes)
        if not pages and self._reading.sitemap == "only":
            self._read.notes.append("No sitemap or llms.txt lists a page in this folder.")
        return pages

    async def _follow(self, links: list[Link], depth: int) -> None:
        links = await asyncio.to_thread(self._new_links, links)
        wanted = await with_wanted_paths([link.url for link in links], self._reading.paths)
        links = [link for link in links if link.url in wanted]
        goes_deeper = depth < self._reading.max_depth and self._reading.sitemap != "only"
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
            if is_page and (goes_deeper or not self._mapping):
                self._queue.append((link.url, depth))

    async def _forbidden(self, links: list[Link]) -> set[str]:
        by_origin: dict[tuple[str, ...], list[str]] = {}
        for link in links:
            by_origin.setdefault(urlsplit(link.url)[:2], []).append(link.url)
        forbidden: set[str] = set()
        for urls in by_origin.values():
            try:
                forbidden.update(await self._robots.forbidden(urls))
            except (PageError, ValueError):
                forbidden.update(urls)
        return forbidden

    def _may_follow(self, url: str) -> bool:
        """Whether the URL is a web address on this site, which the policy permits."""
        with suppress(ValueError):
            parts = urlsplit(url)
            is_here = parts.scheme in ("http", "https") and not parts.username and site_of(url) == self._site
            return is_here and self._reading.permits(url)
        return False

    def _new_links(self, links: list[Link]) -> list[Link]:
        """The unseen, permitted links to this site, best first.

        Links that match the instructions come first, then those under the first page's path, then under its parent.
        """
        new: dict[object, Link] = {}
        for link in links:
            if self._may_follow(link.url):
                new.setdefault(_page_key(link.url), link)
        own = urlsplit(self._reading.url).path.rstrip("/")
        folders = (f"{own}/", f"{own.rpartition('/')[0]}/")

        def place(link: Link) -> tuple[int, list[bool]]:
            path = urlsplit(link.url).path
            words = fold(f"{link.text} {unquote(path)}")
            return -sum(term in words for term in self._terms), [not path.startswith(each) for each in folders]

        unseen = (link for key, link in new.items() if key not in self._known)
        return sorted(unseen, key=place)


def _page_key(url: str) -> object:
    parts = urlsplit(url)
    return site_of(url), unquote(parts.path).rstrip("/"), parts.query

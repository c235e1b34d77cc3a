"""Finds the pages that a site lists in its sitemaps and llms.txt."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import quote, urljoin, urlsplit

from pagetext.formats.sitemap import MAX_LINKS_KEPT, Listing, in_first_folder, is_within, read_listing
from pagetext.pages import Link, PageError
from pagetext.workers import TEXT_WORKERS, WorkerError
from providers.direct.capacity import Admission
from providers.direct.fetch import ANY_FILE, PageFetch, Route
from providers.reading import Reading

MAX_FILES = 20
MAX_SECONDS = 60.0

_SECONDS_TO_PARSE = 15.0
_MAX_CHARS_IN_A_NOTE = 200


def folders_of(url: str) -> tuple[str, ...]:
    """The folders that a URL may stand for, narrowest first: `/docs` is a folder itself, or a page in `/`."""
    parent, _, name = (urlsplit(url).path or "/").rpartition("/")
    return (f"{parent}/{name}/", f"{parent}/") if name else (f"{parent}/",)


class Sitemaps:
    """One crawl's search of the sitemaps.

    `may_follow` says whether an address may be a link of the crawl, and `before_each` sees every request.
    """

    def __init__(
        self,
        reading: Reading,
        route: Route,
        admission: Admission,
        may_follow: Callable[[str], bool],
        before_each: Callable[[str], Awaitable[None]],
    ) -> None:
        self._reading, self._route, self._admission = reading, route, admission
        self._may_follow, self._before_each = may_follow, before_each
        self._pages: dict[str, Link] = {}
        self.notes: list[str] = []

    async def pages(self, start: str, declared: Sequence[str], seconds: float) -> list[Link]:
        """The pages listed in the start's folder. `declared` are the sitemaps of robots.txt. Raises Overloaded."""
        folders = folders_of(start)
        try:
            async with asyncio.timeout(min(seconds, MAX_SECONDS)):
                await self._read_all(start, declared, folders)
        except TimeoutError:
            self.notes.append("Time ran out before all the site's sitemaps were read.")
        return await asyncio.to_thread(in_first_folder, list(self._pages.values()), folders)

    async def _read_all(self, start: str, declared: Sequence[str], folders: tuple[str, ...]) -> None:
        named = [url for url in declared if self._may_follow(url)]
        root = urljoin(start, "/")
        # A name with a dot, such as `intro.html`, is not worth a request as a folder.
        likely = folders[1:] if folders[1:] and "." in folders[0].split("/")[-2] else folders
        places = [root + folder[1:] for folder in likely if folder != "/"]
        queue = deque(f"{place}sitemap.xml" for place in places)
        queue += named or [f"{root}sitemap.xml"]
        queue += [f"{place}llms.txt" for place in (*places, root)]
        # Instructions choose among all the pages, so more than the limit are worth finding.
        enough = MAX_LINKS_KEPT if self._reading.instructions else 2 * self._reading.limit
        asked: set[str] = set()
        nearest = 0
        while queue and nearest < enough and len(self._pages) < MAX_LINKS_KEPT:
            if (url := queue.popleft()) in asked:
                continue
            if len(asked) == MAX_FILES:
                self.notes.append(f"Only the first {MAX_FILES} of the site's sitemaps were read.")
                return
            asked.add(url)
            listing = await self._read(url, folders, expected=url in named)
            children = await asyncio.to_thread(self._children, listing)
            named += children
            queue += children
            nearest += await asyncio.to_thread(self._keep, listing, folders[0])
            self._admission.require("".join(link.url + link.text for link in listing.pages))
            if listing.cut and nearest < enough:
                self.notes.append(f"{_for_a_note(url)} lists more addresses than Bowen reads from one sitemap.")

    def _children(self, listing: Listing) -> list[str]:
        return [url for url in listing.sitemaps if self._may_follow(url)][: MAX_FILES + 1]

    def _keep(self, listing: Listing, folder: str) -> int:
        """Keeps the new pages that may be followed, and counts those in the folder."""
        new = {link.url: link for link in listing.pages if link.url not in self._pages and self._may_follow(link.url)}
        self._pages |= new
        return sum(is_within(url, folder) for url in new)

    async def _read(self, url: str, folders: tuple[str, ...], *, expected: bool) -> Listing:
        """A file that fails is noted if the site named it, or sent it. Most sites have none at a guessed address."""
        try:
            with PageFetch(self._route, self._before_each, ANY_FILE) as page_fetch:
                file = await page_fetch.get(url)
                arguments = file.body, file.url, folders, self._reading.paths
                return await TEXT_WORKERS.run(read_listing, *arguments, timeout=_SECONDS_TO_PARSE, size=len(file.body))
        except (PageError, WorkerError) as error:
            if expected or page_fetch.answered:
                self.notes.append(f"The sitemap {_for_a_note(url)} was not read: {error}.")
            return Listing([], [])


def _for_a_note(url: str) -> str:
    """The address as one short word. The site wrote it, and could otherwise put sentences into Bowen's note."""
    return quote(url[:_MAX_CHARS_IN_A_NOTE], safe=":/?&=%", errors="replace")[:_MAX_CHARS_IN_A_NOTE]

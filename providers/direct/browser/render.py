"""Has a browser's worker render a page, within the call's time and the client's share."""

import asyncio
import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import TTLCache

from fairshare.semaphore import FairSemaphore
from fairshare.shares import current_client
from pagetext.pages import Fetched, Format, NeedsAnotherReaderError, NeedsScriptsError, PageError, ParsedPage
from pagetext.workers import WorkerCrash, WorkerError, WorkerOutOfMemory, WorkerPool, WorkerTimeout
from providers.direct.browser.jobs import render_page, start_browser
from providers.direct.browser.proxy import GuardProxy
from providers.direct.browser.values import BrowserUnavailableError, Launch, Rendered, Visit
from providers.direct.document import read_document
from providers.direct.fetch import USER_AGENT, Route
from providers.domains import REDIRECT_NOT_ALLOWED

MAX_SECONDS = 10.0
MAX_MEMORY_BYTES = 1024 * 1024 * 1024
PAGES_AT_ONCE = 2

_SECONDS_TO_PARSE = 0.5
_SECONDS_TO_START = 40.0

# Chromium reserves far more address space than it uses, so its memory is watched rather than capped.
# A pool keeps one worker from each client. No page reaches that one, so it never starts.
BROWSERS = WorkerPool("browser", size=PAGES_AT_ONCE + 1, memory_bytes=None)

_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, FairSemaphore] = WeakKeyDictionary()
_failed_starts: TTLCache[Launch, str] = TTLCache(1, ttl=60)  # spares each page a start that will fail again
_running: set[asyncio.Task["RenderedPage"]] = set()


class RenderedPage(NamedTuple):
    url: str
    document: ParsedPage
    private: bool  # some of it came from a private address


async def check_start(launch: Launch) -> str:
    """Starts a browser if none is running, and returns its version. Raises BrowserUnavailableError or Overloaded."""
    try:
        return await BROWSERS.run(start_browser, launch, timeout=_SECONDS_TO_START)
    except (WorkerError, OSError):
        raise BrowserUnavailableError("the Chromium of bowen[browser] did not start") from None


async def render(
    launch: Launch, url: str, route: Route, form: Format | None, until: float, *, links: bool
) -> RenderedPage:
    """Renders and parses a page. Raises PageError, Overloaded, or TimeoutError at `until` on the loop's clock."""
    # One more than may be held, since `Shares` never gives out the last unit.
    turns = _turns.setdefault(asyncio.get_running_loop(), FairSemaphore(PAGES_AT_ONCE + 1, newest_first=True))
    client = current_client.get()

    def finish(task: asyncio.Task[RenderedPage]) -> None:
        _running.discard(task)
        turns.release(client, 1)
        if not task.cancelled():
            task.exception()  # the caller may have left

    async with asyncio.timeout_at(until):
        await turns.acquire(client, 1)
        _running.add(task := asyncio.create_task(_read(launch, url, route, form, until, links)))
        task.add_done_callback(finish)
        # Cancelling the job would kill its browser, and calls with little time would never find one started.
        return await asyncio.shield(task)


async def _read(launch: Launch, url: str, route: Route, form: Format | None, until: float, links: bool) -> RenderedPage:
    if reason := _failed_starts.get(launch):
        raise BrowserUnavailableError(reason)
    try:
        async with GuardProxy(route) as proxy:
            page = await _render(launch, url, proxy, until)
    except BrowserUnavailableError as error:
        _failed_starts[launch] = str(error)
        raise
    if route.domains and not route.domains.permit(page.url):
        raise PageError(REDIRECT_NOT_ALLOWED)
    if page.status >= 400:
        raise PageError(f"the browser got HTTP {page.status}", page.status)
    if not page.html:
        raise NeedsAnotherReaderError("the browser could not load it, or the address that it leads to")
    try:
        document = await read_document(Fetched(page.url, "text/html", "utf-8", page.html), form, until, links=links)
    except NeedsScriptsError:
        raise NeedsAnotherReaderError("it shows no text in a browser either") from None
    if proxy.exhausted:
        document.note, document.hurried = "may be incomplete: it loads more than a rendered page may", True
    elif not page.settled:
        document.note, document.hurried = "may be incomplete: it was still changing when its time ran out", True
    return RenderedPage(page.url, document, proxy.private)


async def _render(launch: Launch, url: str, proxy: GuardProxy, until: float) -> Rendered:
    seconds = until - asyncio.get_running_loop().time() - _SECONDS_TO_PARSE
    if seconds <= 0:
        raise TimeoutError
    visit = Visit(url, proxy.port, USER_AGENT, time.time() + seconds, MAX_SECONDS, MAX_MEMORY_BYTES)
    try:
        return await BROWSERS.run(render_page, launch, visit, timeout=_SECONDS_TO_START + MAX_SECONDS)
    except WorkerOutOfMemory:
        limit = f"{MAX_MEMORY_BYTES >> 20:,} MiB"
        raise NeedsAnotherReaderError(f"it takes a browser past its limit of {limit} of memory") from None
    except WorkerCrash:
        raise NeedsAnotherReaderError("the browser failed on it") from None
    except WorkerTimeout:
        raise TimeoutError from None

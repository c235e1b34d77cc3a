"""Makes a crawl obey a site's robots.txt, and pause between requests."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urljoin
from weakref import WeakKeyDictionary

from pagetext.formats.robots_txt import apply_rules, declared_sitemaps
from pagetext.pages import PageError
from pagetext.workers import TEXT_WORKERS, WorkerError
from providers.direct.addresses import site_of
from providers.direct.capacity import Admission
from providers.direct.fetch import AGENT, ANY_FILE, Route, TooManyRedirectsError, fetch
from providers.domains import REDIRECT_NOT_ALLOWED

T = TypeVar("T")

MAX_BYTES = 512 * 1024
SECONDS_TO_FETCH = 10.0

_FILE = ANY_FILE._replace(first_bytes=MAX_BYTES)
_MAX_DELAY = 60.0
_SECONDS_TO_APPLY = 15.0

# By site, the earliest time for the next request. Shared by the crawls of this process.
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[object, float]] = WeakKeyDictionary()


def _robots_url(url: str) -> str:
    return urljoin(url, "/robots.txt")


class RobotsPolicy:
    def __init__(self, pace: float, route: Route, admission: Admission) -> None:
        self._pace, self._route, self._admission = pace, route, admission
        self._texts: dict[str, str] = {}
        self._failures: dict[str, str] = {}
        self._delays: dict[str, float] = {}

    async def forbidden(self, urls: Sequence[str]) -> list[str]:
        """The URLs that may not be crawled. All must share one robots.txt. Raises PageError or Overloaded."""
        if not (text := await self._text(address := _robots_url(urls[0]))):
            return []
        size = len(text) + sum(map(len, urls))
        forbidden, self._delays[address] = await _in_a_worker(size, apply_rules, text, AGENT, urls)
        return forbidden

    async def sitemaps(self, url: str) -> list[str]:
        """The sitemaps that the site's robots.txt names. Raises PageError or Overloaded."""
        text, found = await self._text(address := _robots_url(url)), []
        for each in await _in_a_worker(len(text), declared_sitemaps, text) if text else ():
            with suppress(ValueError):
                found.append(urljoin(address, each))
        return found

    async def wait_for_turn(self, url: str) -> None:
        """Waits until the site may be sent another request. Call `forbidden` first: it reads the site's crawl delay."""
        delay = max(self._pace, min(self._delays.get(_robots_url(url), 0), _MAX_DELAY))
        site, loop = site_of(url), asyncio.get_running_loop()
        turns = _turns.setdefault(loop, {})
        while (wait := turns.get(site, 0) - loop.time()) > 0:  # noqa: ASYNC110 - another crawl may take the turn
            await asyncio.sleep(wait)
        for past in [each for each, turn in turns.items() if turn < loop.time()]:
            del turns[past]
        turns[site] = loop.time() + delay

    async def _text(self, address: str) -> str:
        if address in self._failures:
            raise PageError(self._failures[address])
        if address not in self._texts:
            try:
                text = await self._fetch(address)
            except PageError as error:
                self._failures[address] = str(error)
                raise
            self._admission.require(text)
            self._texts[address] = text
        return self._texts[address]

    async def _fetch(self, address: str) -> str:
        """As RFC 9309 says, a missing file sets no rule, and one that cannot be reached forbids everything."""
        try:
            async with asyncio.timeout(SECONDS_TO_FETCH):
                body = (await fetch(address, self._route, _FILE)).body
        except TimeoutError:
            raise PageError("the site's robots.txt is too slow, so the site is not crawled") from None
        except TooManyRedirectsError:
            return ""
        except PageError as error:
            if str(error) == REDIRECT_NOT_ALLOWED:  # these words keep the site from a vendor too
                raise
            if not error.status:
                raise PageError(f"{error}, so robots.txt is out of reach and the site is not crawled") from error
            if error.status >= 500 or error.status == 429:
                raise PageError(f"the site's robots.txt answers {error}, so the site is not crawled") from error
            return ""
        if len(body) == MAX_BYTES:  # half a rule could allow more than the whole one
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
        return body.decode("utf-8-sig", "replace")


async def _in_a_worker(size: int, function: Callable[..., T], *arguments: object) -> T:
    try:
        return await TEXT_WORKERS.run(function, *arguments, timeout=_SECONDS_TO_APPLY, size=size)
    except WorkerError as error:
        raise PageError(f"the site's robots.txt could not be applied: {error}") from None

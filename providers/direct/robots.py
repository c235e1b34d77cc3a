"""Makes a crawl obey a site's robots.txt, and pause between requests."""

import asyncio
from collections.abc import Sequence
from urllib.parse import urljoin
from weakref import WeakKeyDictionary

from pagetext.formats.robots_txt import apply_rules
from pagetext.pages import PageError
from pagetext.workers import TEXT_WORKERS, WorkerCrash, WorkerOutOfMemory, WorkerTimeout
from providers.direct.addresses import site_of
from providers.direct.capacity import Admission
from providers.direct.fetch import AGENT, Route, fetch

_MAX_ROBOTS_BYTES = 512 * 1024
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
        self._delays: dict[str, float] = {}

    async def forbidden(self, urls: Sequence[str]) -> list[str]:
        """The URLs that may not be crawled. All must share one robots.txt. Raises PageError or Overloaded."""
        if not (text := await self._text(address := _robots_url(urls[0]))):
            return []
        size = len(text) + sum(map(len, urls))
        try:
            job = TEXT_WORKERS.run(apply_rules, text, AGENT, urls, timeout=_SECONDS_TO_APPLY, size=size)
            forbidden, self._delays[address] = await job
        except (WorkerCrash, WorkerOutOfMemory, WorkerTimeout) as error:
            raise PageError(f"the site's robots.txt could not be applied: {error}") from None
        return forbidden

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
        if address not in self._texts:
            try:
                text = (await fetch(address, self._route)).body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
            except PageError as error:
                # No file, or no usable one, sets no rule. A site that is failing is left alone (RFC 9309).
                if error.status >= 500 or error.status == 429:
                    raise PageError(f"the site's robots.txt answers {error}, so the site is not crawled") from error
                text = ""
            self._admission.require(text)
            self._texts[address] = text
        return self._texts[address]

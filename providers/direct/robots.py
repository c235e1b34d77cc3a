"""Keeps a crawl to a site's robots.txt, and to a pause between requests."""

import asyncio
from urllib.parse import urljoin
from weakref import WeakKeyDictionary

from protego import Protego

from providers.direct.addresses import site_of
from providers.direct.fetch import AGENT, Route, fetch
from providers.direct.values import PageError

_MAX_ROBOTS_BYTES = 512 * 1024
_MAX_DELAY = 60.0

# Each site's next free moment, shared by the crawls of this process.
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[object, float]] = WeakKeyDictionary()


class RobotsPolicy:
    def __init__(self, pace: float, route: Route) -> None:
        self._pace, self._route = pace, route
        self._rules: dict[str, Protego] = {}

    async def allows(self, url: str) -> bool:
        return await asyncio.to_thread((await self._rules_for(url)).can_fetch, url, AGENT)

    async def wait_for_turn(self, url: str) -> None:
        delay = max(self._pace, min((await self._rules_for(url)).crawl_delay(AGENT) or 0, _MAX_DELAY))
        site, loop = site_of(url), asyncio.get_running_loop()
        turns = _turns.setdefault(loop, {})
        while (wait := turns.get(site, 0) - loop.time()) > 0:  # noqa: ASYNC110 - another crawl may take the turn
            await asyncio.sleep(wait)
        for past in [each for each, turn in turns.items() if turn < loop.time()]:
            del turns[past]
        turns[site] = loop.time() + delay

    async def _rules_for(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._rules:
            try:
                text = (await fetch(address, self._route)).body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
            except PageError as error:
                # No file, or no usable one, sets no rule. A site that is failing is left alone (RFC 9309).
                if error.status >= 500 or error.status == 429:
                    raise PageError(f"the site's robots.txt answers {error}, so the site is not crawled") from error
                text = ""
            self._rules[address] = await asyncio.to_thread(Protego.parse, text)
        return self._rules[address]

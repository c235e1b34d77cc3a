"""The provider `direct`: Bowen fetches the pages itself."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from fairshare.errors import raise_if_out_of_files
from providers.adapter import Adapter
from providers.direct.capacity import Admission
from providers.exchange import Send
from providers.reading import Read, Reading
from providers.values import Endpoint

_DEFAULT_PACE = 0.5
_READER_MODULES = ("providers.direct.crawler", "httpcore")  # httpx would import httpcore during its first request


class Direct(Adapter):
    kind = "direct"
    label = "Bowen's own reader"
    operations = frozenset({"extract", "crawl", "map"})
    role = "own_reader"
    needs_key = False
    timeout = 15.0
    notice = "JavaScript needs the extra bowen[browser]. It reaches private networks only within BOWEN_FETCH_ALLOW."

    def __init__(self) -> None:
        self._loaded = False

    def reading_credits(self, reading: Reading) -> float:
        return 0

    def check_options(self, options: Mapping[str, Any]) -> None:
        pace = options.get("pace", _DEFAULT_PACE)
        if set(options) - {"pace"} or type(pace) not in (int, float) or not 0 <= pace <= 60:
            raise ValueError('The only option is the seconds between a crawl\'s requests, 0 to 60: {"pace": 0.5}.')

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        """Runs the extract, crawl or map. Raises Overloaded when this node has no capacity for the call."""
        self.require_options(endpoint)
        until = asyncio.get_running_loop().time() + reading.seconds
        with Admission().of(len(reading.urls)) as admission:  # first, so that a refusal does not wait for imports
            await self._load()
            from providers.direct.crawler import Crawl
            from providers.direct.extract import extract
            from providers.direct.fetch import Route

            route = Route(reading.proxy, domains=reading.domains)
            if reading.operation == "extract":
                return await extract(reading, until, route, admission)
            return await Crawl(reading, until, endpoint.options.get("pace", _DEFAULT_PACE), route, admission).run()

    async def _load(self) -> None:
        """Imports the reader off the event loop, and only once a page is asked for."""
        if self._loaded:
            return
        try:
            await asyncio.to_thread(lambda: [import_module(name) for name in _READER_MODULES])
        except OSError as error:
            raise_if_out_of_files(error)
            raise
        self._loaded = True

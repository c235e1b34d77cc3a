"""The provider `direct`: Bowen fetches the pages itself."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from providers.adapter import Adapter
from providers.exchange import Send
from providers.reading import Read, Reading
from providers.values import Endpoint

_DEFAULT_PACE = 0.5


class Direct(Adapter):
    kind = "direct"
    label = "Bowen's own reader"
    operations = frozenset({"extract", "crawl", "map"})
    keyless = True
    needs_key = False
    timeout = 15.0
    notice = "It runs no JavaScript and uses no proxy. It reaches private networks only within BOWEN_FETCH_ALLOW."

    def __init__(self) -> None:
        self._loaded = False

    def reading_credits(self, reading: Reading) -> float:
        return 0

    def check_options(self, options: Mapping[str, Any]) -> None:
        pace = options.get("pace", _DEFAULT_PACE)
        if set(options) - {"pace"} or type(pace) not in (int, float) or not 0 <= pace <= 60:
            raise ValueError('The only option is the seconds between a crawl\'s requests, 0 to 60: {"pace": 0.5}.')

    async def read(self, reading: Reading, endpoint: Endpoint, send: Send) -> Read:
        self.require_options(endpoint)
        until = asyncio.get_running_loop().time() + reading.seconds
        if not self._loaded:  # its libraries take most of a second to load
            await asyncio.to_thread(import_module, "providers.direct.crawler")
            self._loaded = True
        from providers.direct.crawler import Crawl, extract

        if reading.operation == "extract":
            return await extract(reading, until)
        return await Crawl(reading, until, endpoint.options.get("pace", _DEFAULT_PACE)).run()

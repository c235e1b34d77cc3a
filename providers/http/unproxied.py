"""Calls that use no proxy, made with aiohttp directly: wrapping it in httpx adds 5% to the cost of a search."""

import ssl
from collections.abc import Mapping
from functools import lru_cache

import aiohttp
import httpx
from yarl import URL

from providers.exchange import Reply
from providers.http.body import read_reply

_NO_TIMEOUT = aiohttp.ClientTimeout()  # the balancer applies its own timeout to each attempt


class UnproxiedPool:
    def __init__(self, tls: ssl.SSLContext, keepalive_seconds: float) -> None:
        self._tls = tls
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=keepalive_seconds),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=_NO_TIMEOUT,
        )

    async def send(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None, limit: int) -> Reply:
        # A URL with a query string is not cached, since it may hold the search text.
        address = _address(url) if "?" in url else _known_address(url)
        async with self._session.request(
            method, address, headers=headers, data=body, allow_redirects=False, ssl=self._tls
        ) as response:
            return await read_reply(response.status, response.raw_headers, response.content.iter_any(), limit)

    async def aclose(self) -> None:
        await self._session.close()


def _address(url: str) -> URL:
    """Parses the URL with httpx's escaping, so that it is sent the same way with and without a proxy."""
    return URL(str(httpx.URL(url)), encoded=True)


_known_address = lru_cache(maxsize=512)(_address)

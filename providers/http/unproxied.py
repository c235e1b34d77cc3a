"""Calls that go through no proxy, on aiohttp itself: httpx's objects around it cost a twentieth of a search."""

import ssl
from collections.abc import Mapping
from functools import lru_cache

import aiohttp
import httpx
from yarl import URL

from providers.exchange import Reply
from providers.http.body import read_reply

_NO_TIMEOUT = aiohttp.ClientTimeout()  # the attempt has its own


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
        address = _address(url) if "?" in url else _known_address(url)  # a query's text must not be kept
        async with self._session.request(
            method, address, headers=headers, data=body, allow_redirects=False, ssl=self._tls
        ) as response:
            return await read_reply(response.status, response.raw_headers, response.content.iter_any(), limit)

    async def aclose(self) -> None:
        await self._session.close()


def _address(url: str) -> URL:
    """Escaped by httpx, as the address of a call through a proxy is."""
    return URL(str(httpx.URL(url)), encoded=True)


_known_address = lru_cache(maxsize=512)(_address)

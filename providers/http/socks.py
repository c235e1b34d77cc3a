"""Connections through a SOCKS proxy, which aiohttp cannot make by itself."""

from typing import Any, Self

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from yarl import URL


class SocksPool(ProxyConnector):
    @classmethod
    def through(cls, proxy: URL, keepalive_seconds: float) -> Self:
        """The proxy looks up host names."""
        address = (proxy.host or "", proxy.port or 1080)
        return cls(
            *address,
            username=proxy.user,
            password=proxy.password,
            rdns=True,
            limit=0,
            keepalive_timeout=keepalive_seconds,
        )

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **options: Any) -> aiohttp.connector.Connection:
        """Raises aiohttp's own error for a proxy that fails."""
        try:
            return await super().connect(req, *args, **options)
        except (ProxyConnectionError, ProxyError, ProxyTimeoutError, EOFError) as error:
            raise aiohttp.ClientProxyConnectionError(req.connection_key, OSError()) from error

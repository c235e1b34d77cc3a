"""The browser's only way out: a SOCKS5 proxy on loopback, for one page.

Chromium hands it each host's name. It applies the domain rules and the address guard, and connects to an address that
it checked, so a name that resolves differently a moment later gains nothing.
"""

import asyncio
import os
import re
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Self
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.utils.module_loading import import_string
from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio.v2 import Proxy

from pagetext.pages import PageError
from providers.direct.fetch import CONNECT_SECONDS, Route
from providers.direct.guard import resolves_privately, vetted_addresses
from providers.domains import NOT_ALLOWED
from providers.http.body import PIECE_BYTES, tls_context

MAX_OPEN_CONNECTIONS = 64
MAX_CONNECTIONS = 500
MAX_BYTES = 64 * 1024 * 1024  # both ways together

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends an IP address as a name too
_GRANTED, _REFUSED = (bytes([5, code, 0, 1, 0, 0, 0, 0, 0, 0]) for code in (0, 2))
_NAME = re.compile(r"[\w.-]+", re.ASCII)
_PROXY_SCHEMES = {
    "http": (ProxyType.HTTP, 80),
    "https": (ProxyType.HTTP, 443),
    "socks5": (ProxyType.SOCKS5, 1080),
    "socks5h": (ProxyType.SOCKS5, 1080),
}
_FAULTS = (OSError, EOFError, ValueError, PageError, ProxyError)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class GuardProxy:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._tasks: set[asyncio.Task[None]] = set()
        self._connections = self._bytes = 0
        self.port = 0
        self.private = False  # a connection went to a private address
        self.exhausted = False  # a connection was refused or cut at one of the bounds

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections += 1
        is_full = len(self._tasks) >= MAX_OPEN_CONNECTIONS or self._connections > MAX_CONNECTIONS
        if is_full or not self._server.is_serving():
            self.exhausted |= is_full
            writer.transport.abort()
            return
        self._tasks.add(task := asyncio.create_task(self._serve(reader, writer)))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            from_site, to_site = await self._connect(*await _destination(reader, writer))
        except _FAULTS:
            with suppress(RuntimeError):  # uvloop's answer if the browser has hung up
                writer.write(_REFUSED)
            return
        try:
            with suppress(OSError, RuntimeError):
                writer.write(_GRANTED)
                await asyncio.gather(self._relay(reader, to_site), self._relay(from_site, writer))
        finally:
            to_site.transport.abort()  # `close` would wait for a site that does not read

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, RuntimeError):
            while piece := await reader.read(PIECE_BYTES):
                self._bytes += len(piece)
                if self._bytes > MAX_BYTES:
                    self.exhausted = True
                    return
                writer.write(piece)
                await writer.drain()

    async def _connect(self, host: str, port: int) -> Streams:
        route = self._route
        if route.domains and not route.domains.permit(f"http://[{host}]/" if ":" in host else f"http://{host}/"):
            raise PageError(NOT_ALLOWED)
        *first, last = await vetted_addresses(host, port, proxied=bool(route.proxy), public_only=route.public_only)
        for address in first:
            with suppress(OSError):
                return await asyncio.wait_for(self._open(address, port), CONNECT_SECONDS)
        return await self._open(last, port)

    async def _open(self, address: str, port: int) -> Streams:
        if settings.BOWEN_FETCH_ALLOW:  # otherwise every address that passes is public
            self.private |= await resolves_privately(address) is not False
        streams: Streams = await import_string(settings.BOWEN_BROWSER_CONNECT)(address, port, self._route.proxy)
        return streams


async def connect(address: str, port: int, proxy: str) -> Streams:
    return await (_through(proxy, address, port) if proxy else asyncio.open_connection(address, port))


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """Reads a SOCKS5 greeting and request (RFC 1928). Raises ValueError for anything but a TCP connection."""
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ValueError
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    request = await reader.readexactly(5)
    if not request.startswith(_CONNECT_BY_NAME):
        raise ValueError
    host = (await reader.readexactly(request[-1])).decode("ascii")
    port = int.from_bytes(await reader.readexactly(2))
    return host if _NAME.fullmatch(host) else str(ip_address(host.strip("[]"))), port


async def _through(proxy: str, host: str, port: int) -> Streams:
    """Connects by way of the provider's own proxy."""
    parts = urlsplit(proxy)
    tls = await asyncio.to_thread(tls_context, os.environ.get("SSL_CERT_FILE")) if parts.scheme == "https" else None
    kind, usual_port = _PROXY_SCHEMES[parts.scheme]
    user, password = (unquote(each) if each else None for each in (parts.username, parts.password))
    upstream = Proxy(kind, parts.hostname or "", parts.port or usual_port, user, password, rdns=True, proxy_ssl=tls)
    stream = await upstream.connect(host, port)
    return stream.reader, stream.writer

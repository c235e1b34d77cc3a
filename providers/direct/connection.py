"""An httpx transport for one request, on a connection of its own.

httpx's own transport, with its pool and its layer over event loops, takes more CPU than the rest of a fetch.
"""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

import h11
import httpx

from providers.http.body import PIECE_BYTES

T = TypeVar("T")

MAX_HEAD_BYTES = 100 * 1024


class _Socket:
    """Reads only when asked to, so what is not wanted yet waits in the kernel.

    The loop's streams read ahead. They lose that data at a reset, and uvloop's also when a site ends TLS abruptly.
    """

    def __init__(self, address: str, port: int) -> None:
        self._address, self._loop = (address, port), asyncio.get_running_loop()
        self._socket = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)

    async def connect(self) -> None:
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await self._loop.sock_connect(self._socket, self._address)

    async def send(self, data: bytes) -> None:
        await self._loop.sock_sendall(self._socket, data)

    async def receive(self) -> bytes:
        await asyncio.sleep(0)  # or a site that never pauses would keep the loop to itself
        return await self._loop.sock_recv(self._socket, PIECE_BYTES)

    def close(self) -> None:
        self._socket.close()


class _TlsSocket(_Socket):
    def __init__(self, address: str, port: int, context: ssl.SSLContext, name: str) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=name)
        super().__init__(address, port)

    async def connect(self) -> None:
        await super().connect()
        await self._complete(self._tls.do_handshake)

    async def send(self, data: bytes) -> None:
        await self._complete(lambda: self._tls.write(data))

    async def receive(self) -> bytes:
        try:
            return await self._complete(lambda: self._tls.read(PIECE_BYTES))
        except ssl.SSLError as error:
            if isinstance(error, ssl.SSLEOFError) or error.reason == "UNEXPECTED_EOF_WHILE_READING":
                return b""  # many sites close without ending TLS, and HTTP can tell whether its reply is whole
            raise

    async def _complete(self, step: Callable[[], T]) -> T:
        """Repeats the step until it has the bytes that it needs. What TLS has to send goes before each wait."""
        while True:
            try:
                return step()
            except ssl.SSLWantReadError:
                if self._outgoing.pending:
                    await super().send(self._outgoing.read())
                if data := await super().receive():
                    self._incoming.write(data)
                else:
                    self._incoming.write_eof()


class OneRequest(httpx.AsyncBaseTransport):
    """Sends a request with no body to an IP address. It needs httpx's extensions `sni_hostname` and `timeout`."""

    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        self._socket: _Socket | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        reply = _Reply(await self._connect(request))
        return await reply.to(request)

    async def aclose(self) -> None:
        if self._socket:
            self._socket.close()

    async def _connect(self, request: httpx.Request) -> _Socket:
        url, extensions = request.url, request.extensions
        try:
            if self._tls:
                self._socket = _TlsSocket(url.host, url.port or 443, self._tls, extensions["sni_hostname"])
            else:
                self._socket = _Socket(url.host, url.port or 80)
            async with asyncio.timeout(extensions["timeout"]["connect"]):
                await self._socket.connect()
        except TimeoutError as error:
            raise httpx.ConnectTimeout(str(error)) from error
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        return self._socket


class _Reply(httpx.AsyncByteStream):
    def __init__(self, connection: _Socket) -> None:
        self._socket, self._http = connection, h11.Connection(h11.CLIENT, MAX_HEAD_BYTES)

    async def to(self, request: httpx.Request) -> httpx.Response:
        """Sends the request, and reads as far as the body."""
        try:
            head = h11.Request(method=request.method, target=request.url.raw_path, headers=request.headers.raw)
            await self._socket.send(self._http.send(head) + self._http.send(h11.EndOfMessage()))
        except (h11.LocalProtocolError, OSError) as error:  # a site's cookie can hold what no header may
            raise httpx.WriteError(str(error)) from error
        while not isinstance(event := await self._next_event(), h11.Response):  # such as 103 Early Hints
            continue
        return httpx.Response(event.status_code, headers=event.headers.raw_items(), stream=self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self._next_event(), h11.Data):
            yield bytes(event.data)

    async def _next_event(self) -> object:
        """Raises httpx's errors, also if the connection ends before the reply does."""
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._socket.receive())
        except h11.RemoteProtocolError as error:
            raise httpx.RemoteProtocolError(str(error)) from error
        except OSError as error:
            raise httpx.ReadError(str(error)) from error
        return event

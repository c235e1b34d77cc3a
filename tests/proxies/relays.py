"""Outbound proxies that record what passes, and a TLS front for a simulator. They connect to loopback alone."""

import asyncio
import base64
import socket
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    scheme = "http"

    def __init__(self, credentials="", tls=None):
        self.credentials, self._tls = credentials, tls
        self.seen = []  # the port that each connection asked for
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._tls)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.url = (
            f"{'https' if self._tls else self.scheme}://{self.credentials and self.credentials + '@'}{self.address}"
        )
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks)

    async def greet(self, reader, writer):
        """The port to connect to and the bytes to send first, or None to hang up."""
        raise NotImplementedError

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with suppress(OSError, EOFError, asyncio.CancelledError):
            if wanted := await self.greet(reader, writer):
                self.seen.append(wanted[0])
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", wanted[0])
                far_writer.write(wanted[1])
                await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))
        writer.close()


async def _pipe(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()


class TlsFront(Relay):
    def __init__(self, url, ca):
        super().__init__(tls=ca.server_context())
        self._port = urlsplit(url).port

    async def greet(self, reader, writer):
        return self._port, b""


class HttpProxy(Relay):
    async def greet(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        method, target, _ = head.decode().split(" ", 2)
        if self.credentials and b"Basic " + base64.b64encode(self.credentials.encode()) not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return None
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            return urlsplit(f"//{target}").port, b""
        return urlsplit(target).port, head


class SocksProxy(Relay):
    scheme = "socks5"

    async def greet(self, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1)
        await counted()
        writer.write(b"\x05\x02" if self.credentials else b"\x05\x00")
        if self.credentials:
            await reader.readexactly(1)
            right = b":".join([await counted(), await counted()]).decode() == self.credentials
            writer.write(b"\x01\x00" if right else b"\x01\x01")
            if not right:
                return None
        is_name = (await reader.readexactly(4))[3] == 3
        self.host = (await counted()).decode() if is_name else socket.inet_ntoa(await reader.readexactly(4))
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return port, b""

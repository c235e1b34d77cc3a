"""daphne, with what it lacks: a limit on bodies before they are read, back-pressure on replies, and draining.

Importing this ties Twisted to the running event loop, so import it from inside that loop.
"""

import asyncio
import socket
import sys
from functools import partial
from typing import Any

import orjson
from twisted.internet import asyncioreactor

asyncioreactor.install(asyncio.get_running_loop())  # type: ignore[no-untyped-call]

from daphne.http_protocol import HTTPFactory, WebRequest  # noqa: E402
from daphne.server import Server  # noqa: E402
from twisted.internet import reactor as _reactor  # noqa: E402
from twisted.logger import globalLogBeginner  # noqa: E402

from mcpapi.asgi import MAX_BODY_BYTES, App, Message, Scope, body_too_large  # noqa: E402

reactor: Any = _reactor
globalLogBeginner.beginLoggingTo([lambda _: None], redirectStandardIO=False, discardBuffer=True)  # type: ignore[list-item]
reactor.startRunning(installSignalHandlers=False)

_LINGER_SECONDS = 2


class _Request(WebRequest):  # type: ignore[misc]
    refused = False
    writable: asyncio.Event | None = None
    _received = 0

    def gotLength(self, length: int | None) -> None:
        super().gotLength(0)  # keeps the body in memory, where a declared length would open a file
        if length and length > MAX_BODY_BYTES:
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > MAX_BODY_BYTES:
            self._refuse()
        elif not self.refused:
            super().handleContentChunk(data)

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if not self.refused:
            self.requestHeaders.removeHeader(b"upgrade")  # Bowen has no WebSocket route
            # Unless it is hidden, Twisted parses it and any form, slowly and for nobody.
            self._content_types = self.requestHeaders.getRawHeaders(b"content-type")
            self.requestHeaders.removeHeader(b"content-type")
            super().requestReceived(command, path, version)

    def process(self) -> None:
        if self._content_types:
            self.requestHeaders.setRawHeaders(b"content-type", self._content_types)
        super().process()

    def pauseProducing(self) -> None:
        if self.writable:
            self.writable.clear()

    def resumeProducing(self) -> None:
        if self.writable:
            self.writable.set()

    stopProducing = resumeProducing

    def connectionLost(self, reason: object) -> None:
        self.resumeProducing()
        super().connectionLost(reason)

    def _refuse(self) -> None:
        if self.refused:
            return
        self.refused = True
        self.requestHeaders.removeHeader(b"expect")
        body, transport = orjson.dumps(body_too_large().body()), self.channel.transport
        head = b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n"
        transport.write(head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        # Closing while the client still writes would reset the connection before it had read the refusal.
        reactor.callLater(_LINGER_SECONDS, transport.abortConnection)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: object) -> Any:
        channel = super().buildProtocol(address)
        channel.requestFactory = _Request
        channel.abortTimeout = self.server.write_timeout
        return channel

    def log(self, request: object) -> None:
        """Writes no access log: a path can hold a token, and a query string a query."""


class HttpServer(Server):  # type: ignore[misc]
    def __init__(self, app: App, listener: socket.socket, read_timeout: float, write_timeout: float) -> None:
        super().__init__(app, endpoints=[listener], request_buffer_size=MAX_BODY_BYTES + 1, server_name="bowen")
        self.connections: dict[_Request, dict[str, Any]] = {}
        self.write_timeout = write_timeout
        self._closing = False
        factory = _Factory(self)
        factory.timeOut = read_timeout or None  # Twisted suspends it while a request is being answered
        if sys.platform == "win32":  # where Twisted cannot adopt a socket
            host, port = listener.getsockname()[:2]
            listener.close()
            self._port = reactor.listenTCP(port, factory, interface=host)
        else:
            self._port = reactor.adoptStreamPort(listener.fileno(), listener.family, factory)
        self.application_checker()

    def create_application(self, request: _Request, scope: Scope) -> Any:
        queue = super().create_application(request, scope)
        if queue is not None:
            self.connections[request]["application_instance"].add_done_callback(partial(self._forget, request))
        return queue

    def _forget(self, request: _Request, task: "asyncio.Task[None]") -> None:
        """Drops a finished request at once.

        daphne would keep a finished request for a second, and a thousand of them crowd the CPU's cache.
        """
        if request.finished and not task.cancelled() and not task.exception():
            self.connections.pop(request, None)

    def protocol_disconnected(self, request: _Request) -> None:
        if request in self.connections:
            super().protocol_disconnected(request)

    async def handle_reply(self, request: _Request, message: Message) -> None:
        if self._closing and message["type"] == "http.response.start" and request.channel:
            request.channel.persistent = False
            message = {**message, "headers": [*message["headers"], (b"connection", b"close")]}
        streaming = message.get("more_body")
        if streaming and request.writable is None and request.channel:
            request.writable = asyncio.Event()
            request.writable.set()
            request.registerProducer(request, True)
        elif not streaming and request.writable and request.channel:
            request.unregisterProducer()
        await super().handle_reply(request, message)
        if streaming and request.writable and not request.writable.is_set():
            await request.writable.wait()

    def close_connections_after_replies(self) -> None:
        self._closing = True

    def stop_listening(self) -> None:
        self._port.stopListening()

    def open_requests(self) -> int:
        return sum("disconnected" not in details for details in self.connections.values())

    async def end_requests(self) -> None:
        tasks = [task for details in self.connections.values() if (task := details.get("application_instance"))]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=2)

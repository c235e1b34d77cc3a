"""daphne, with what it lacks: bounds on connections, back-pressure on bodies and replies, and draining.

Importing this ties Twisted to the running event loop, so import it from inside that loop.
"""

import asyncio
import socket
import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

from balancer.core.machine import report_out_of_files
from bowen.lean_imports import hidden
from bowen.serving.sockets import max_connections
from mcpapi.asgi import GONE, App, Message, Scope

# Bowen serves neither WebSockets nor TLS, so their libraries stay unloaded.
sys.modules.setdefault("daphne.ws_protocol", SimpleNamespace(WebSocketFactory=None))  # type: ignore[arg-type]
with hidden("OpenSSL"):
    from twisted.internet import asyncioreactor

    asyncioreactor.install(asyncio.get_running_loop())  # type: ignore[no-untyped-call]

    from daphne.http_protocol import HTTPFactory
    from daphne.server import Server
    from twisted.internet import reactor as _reactor
    from twisted.logger import globalLogBeginner

    from bowen.serving.connections import Connection, Connections
    from bowen.serving.request import Request


def _observe(event: dict[str, Any]) -> None:
    """Discards Twisted's log events, but reports EMFILE: nothing else shows that it is refusing connections."""
    if "EMFILE" in (event.get("log_format") or ""):
        report_out_of_files()


_CLOSED = {"disconnected": True}

reactor: Any = _reactor
globalLogBeginner.beginLoggingTo([_observe], redirectStandardIO=False, discardBuffer=True)  # type: ignore[list-item]
reactor.startRunning(installSignalHandlers=False)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def __init__(self, server: "HttpServer", read_timeout: float, write_timeout: float) -> None:
        super().__init__(server)
        self._timeouts = read_timeout or None, write_timeout
        self._connections = Connections(max_connections())

    def buildProtocol(self, address: object) -> Connection:
        connection: Any = Connection()  # type: ignore[no-untyped-call]
        connection.factory, connection.requestFactory, connection.all = self, Request, self._connections
        connection.timeOut, connection.abortTimeout = self._timeouts
        return connection  # type: ignore[no-any-return]

    def log(self, request: object) -> None:
        """Writes no access log: a path can hold a token, and a query string a query."""


class HttpServer(Server):  # type: ignore[misc]
    def __init__(self, app: App, listener: socket.socket, read_timeout: float, write_timeout: float) -> None:
        super().__init__(app, endpoints=[listener], server_name="bowen")
        self.connections: dict[Request, dict[str, Any]] = {}
        self._closing = False
        factory = _Factory(self, read_timeout, write_timeout)
        if sys.platform == "win32":  # where Twisted cannot adopt a socket
            host, port = listener.getsockname()[:2]
            listener.close()
            self._port = reactor.listenTCP(port, factory, interface=host)
        else:
            self._port = reactor.adoptStreamPort(listener.fileno(), listener.family, factory)
        self.application_checker()

    def create_application(self, request: Request, scope: Scope) -> None:
        """Starts the application. Returns no body queue to daphne, since `Request.receive` delivers the body."""
        scope["asgi"], scope[GONE] = {"version": "3.0"}, request.gone
        task = asyncio.create_task(self.application(scope, request.receive, partial(self.handle_reply, request)))
        task.add_done_callback(partial(self._forget, request))
        self.connections[request]["application_instance"] = task

    def _forget(self, request: Request, task: "asyncio.Task[None]") -> None:
        """Drops a finished request. daphne would keep it a second, and a thousand of them crowd the CPU's cache."""
        if request.finished and not task.cancelled() and not task.exception():
            self.connections.pop(request, None)

    def protocol_disconnected(self, request: Request) -> None:
        if request in self.connections:
            super().protocol_disconnected(request)

    async def handle_reply(self, request: Request, message: Message) -> None:
        closing = self._closing or not (request.arrived or request.is_small)
        if closing and message["type"] == "http.response.start" and request.channel:
            request.channel.persistent = False
            message = {**message, "headers": [*message["headers"], (b"connection", b"close")]}
        if message["type"] == "http.response.start" and "headers" in message and not request.held_start:
            request.held_start = message  # Twisted would not send it before the body either
            return
        streaming = message.get("more_body")
        if start := request.held_start:
            request.held_start = None
            is_open = "disconnected" not in self.connections.get(request, _CLOSED)
            if is_open and not streaming and request.write_whole(start, message.get("body", b"")):
                return
            await super().handle_reply(request, start)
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

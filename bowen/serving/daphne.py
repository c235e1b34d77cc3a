"""daphne, with what it lacks: bounds on connections, back-pressure on bodies and replies, and draining.

Importing this ties Twisted to the running event loop, so import it from inside that loop.
"""

# ruff: noqa: E402

import asyncio
import socket
import sys
from functools import partial
from typing import Any

from twisted.internet import asyncioreactor

asyncioreactor.install(asyncio.get_running_loop())  # type: ignore[no-untyped-call]

from daphne.http_protocol import HTTPFactory
from daphne.server import Server
from twisted.internet import reactor as _reactor
from twisted.logger import globalLogBeginner

from balancer.core.machine import report_out_of_files
from bowen.serving.connections import Connections, HttpConnection
from bowen.serving.request import StreamedRequest
from bowen.serving.sockets import max_connections
from mcpapi.asgi import App, Message, Scope


def _observe(event: dict[str, Any]) -> None:
    """Discards Twisted's log events, but reports EMFILE: nothing else shows that it is refusing connections."""
    if "EMFILE" in (event.get("log_format") or ""):
        report_out_of_files()


reactor: Any = _reactor
globalLogBeginner.beginLoggingTo([_observe], redirectStandardIO=False, discardBuffer=True)  # type: ignore[list-item]
reactor.startRunning(installSignalHandlers=False)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def __init__(self, server: "HttpServer", read_timeout: float, write_timeout: float) -> None:
        super().__init__(server)
        self._write_timeout = write_timeout
        self._connections = Connections(max_connections(), read_timeout=read_timeout)

    def buildProtocol(self, address: object) -> HttpConnection:
        connection: Any = HttpConnection()  # type: ignore[no-untyped-call]
        connection.factory, connection.requestFactory, connection.all = self, StreamedRequest, self._connections
        connection.abortTimeout = self._write_timeout
        return connection  # type: ignore[no-any-return]

    def log(self, request: object) -> None:
        """Writes no access log: a path can hold a token, and a query string a query."""


class HttpServer(Server):  # type: ignore[misc]
    def __init__(self, app: App, listener: socket.socket, read_timeout: float, write_timeout: float) -> None:
        super().__init__(app, endpoints=[listener], server_name="bowen")
        self.connections: dict[StreamedRequest, dict[str, Any]] = {}
        self._closing = False
        factory = _Factory(self, read_timeout, write_timeout)
        if sys.platform == "win32":  # where Twisted cannot adopt a socket
            host, port = listener.getsockname()[:2]
            listener.close()
            self._port = reactor.listenTCP(port, factory, interface=host)
        else:
            self._port = reactor.adoptStreamPort(listener.fileno(), listener.family, factory)
        self.application_checker()

    def create_application(self, request: StreamedRequest, scope: Scope) -> None:
        """Starts the application. Returns no body queue to daphne, since `Request.receive` delivers the body."""
        scope["asgi"] = {"version": "3.0"}
        task = asyncio.create_task(self.application(scope, request.receive, partial(self.handle_reply, request)))
        self.connections[request]["application_instance"] = task
        task.add_done_callback(partial(self._forget_if_answered, request))

    def _forget_if_answered(self, request: StreamedRequest, task: "asyncio.Task[None]") -> None:
        """daphne would keep it for up to a second, at 2% more CPU, which the bound on a search's CPU cannot spare."""
        if request.finished and not (task.cancelled() or task.exception()):
            self.connections.pop(request, None)

    def protocol_disconnected(self, request: StreamedRequest) -> None:
        if request in self.connections:
            super().protocol_disconnected(request)

    async def handle_reply(self, request: StreamedRequest, message: Message) -> None:
        closing = self._closing or not (request.arrived or request.is_small)
        if closing and message["type"] == "http.response.start" and request.channel:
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

"""HTTP connections, with a deadline for each request's arrival and bounds on their number and their unsent replies."""

import asyncio
from collections.abc import Iterable
from typing import Any

import orjson
from twisted.web.http import RESPONSES, HTTPChannel

from balancer.core.errors import ErrorCode, SearchError
from mcpapi.asgi import SMALL_BODY_BYTES

MAX_UNSENT_BYTES = 256 * 1024 * 1024


class Connections:
    """Limits one server's open connections and their unsent bytes.

    Over a limit, it closes the connection that has waited longest for a request, or for its caller to read.
    """

    def __init__(self, max_open: int, max_unsent_bytes: int = MAX_UNSENT_BYTES, read_timeout: float = 0) -> None:
        """A connection may wait `read_timeout` seconds for a request, and as long for the rest of it. 0 is no limit."""
        self._max_open, self._max_unsent_bytes, self.read_timeout = max_open, max_unsent_bytes, read_timeout
        self._deadlines: dict[HttpConnection, float] = {}  # earliest first, so that one timer serves them all
        self._timer: asyncio.TimerHandle | None = None
        self._open: set[HttpConnection] = set()
        self._awaiting_request: dict[HttpConnection, None] = {}  # oldest first, like `_unsent`
        self._unsent: dict[HttpConnection, int] = {}
        self._unsent_bytes = 0

    def add(self, connection: "HttpConnection") -> None:
        self._open.add(connection)
        self.awaits_request(connection)
        if len(self._open) > self._max_open:
            self._close(next(iter(self._awaiting_request)))

    def remove(self, connection: "HttpConnection") -> None:
        self._open.discard(connection)
        self.has_request(connection)
        self.has_sent_all(connection)

    def awaits_request(self, connection: "HttpConnection") -> None:
        """Notes that the connection is idle or has begun a request, and starts its time anew."""
        self._awaiting_request[connection] = None
        if self.read_timeout:
            loop = asyncio.get_running_loop()
            self._deadlines.pop(connection, None)
            self._deadlines[connection] = deadline = loop.time() + self.read_timeout
            self._timer = self._timer or loop.call_at(deadline, self._time_out_overdue)

    def has_request(self, connection: "HttpConnection") -> None:
        self._awaiting_request.pop(connection, None)
        self._deadlines.pop(connection, None)

    def has_buffered(self, connection: "HttpConnection", size: int) -> None:
        if connection not in self._open:
            return
        self._unsent[connection] = self._unsent.get(connection, 0) + size
        self._unsent_bytes += size
        while self._unsent_bytes > self._max_unsent_bytes:
            self._close(next(iter(self._unsent)))

    def has_sent_all(self, connection: "HttpConnection") -> None:
        self._unsent_bytes -= self._unsent.pop(connection, 0)

    def _time_out_overdue(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer, now = None, loop.time()
        while self._deadlines:
            connection, deadline = next(iter(self._deadlines.items()))
            if deadline > now:
                self._timer = loop.call_at(deadline, self._time_out_overdue)
                return
            del self._deadlines[connection]
            connection.timeoutConnection()

    def _close(self, connection: "HttpConnection") -> None:
        self.remove(connection)
        connection.transport.abortConnection()


class HttpConnection(HTTPChannel):
    """One HTTP connection. It has no `timeOut` of Twisted's, which a trickling request would restart for ever."""

    transport: Any
    all: Connections

    def connectionMade(self) -> None:
        self.transport.bufferSize = SMALL_BODY_BYTES  # the most that one read takes in before it can be paused
        super().connectionMade()  # type: ignore[no-untyped-call]
        self.all.add(self)

    def connectionLost(self, reason: Any = None) -> None:
        self.all.remove(self)
        super().connectionLost(reason)  # type: ignore[no-untyped-call]

    def allContentReceived(self) -> None:
        self.all.has_request(self)
        super().allContentReceived()  # type: ignore[no-untyped-call]

    def requestDone(self, request: Any) -> None:
        self.all.awaits_request(self)  # also if it is to close: Twisted would wait for ever for the reply to be read
        super().requestDone(request)  # type: ignore[no-untyped-call]

    def timeoutConnection(self) -> None:
        if self.requests and not self.requests[-1].startedWriting:
            message = f"The request did not arrive within {self.all.read_timeout:g} s."
            self._refuse(SearchError(408, ErrorCode.REQUEST_TIMEOUT, message))
        super().timeoutConnection()  # type: ignore[no-untyped-call]

    def _respondToBadRequestAndDisconnect(self, *_: object) -> None:
        """Sends a JSON 400 and disconnects. Twisted's own 400 has no body, and an overlong line gets no reply."""
        problem = "The request is not HTTP, or its address and headers are over 16 KiB. Send long fields by POST."
        self._refuse(SearchError.bad_input(None, problem))
        self.loseConnection()  # type: ignore[no-untyped-call]

    lineLengthExceeded = _respondToBadRequestAndDisconnect

    def _refuse(self, error: SearchError) -> None:
        body = orjson.dumps(error.body())
        head = b"HTTP/1.1 %d %s\r\nContent-Type: application/json\r\n" % (error.status, RESPONSES[error.status])
        self.transport.write(head + b"Connection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    def write(self, data: bytes) -> None:
        self.writeSequence([data])

    def writeSequence(self, iovec: Iterable[bytes]) -> None:
        self.transport.write(data := b"".join(iovec))
        if self._waitingForTransport:  # its buffer is full, until `resumeProducing`
            self.all.has_buffered(self, len(data))

    def resumeProducing(self) -> None:
        self.all.has_sent_all(self)
        super().resumeProducing()  # type: ignore[no-untyped-call]

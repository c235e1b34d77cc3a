"""One HTTP request between Twisted and the application.

daphne reads a whole body before the application sees the headers. Here the application starts on the headers, and a
long body is read only as it asks for it, so a request that is refused by its headers costs almost no memory.
"""

import asyncio

from daphne.http_protocol import WebRequest
from twisted.web.http import NO_BODY_CODES, RESPONSES

from mcpapi.asgi import SMALL_BODY_BYTES, Message

# Closing while the caller still writes would reset the connection before it had read an early reply.
_LINGER_SECONDS = 2


class Request(WebRequest):  # type: ignore[misc]
    """The methods in camel case are called by Twisted."""

    writable: asyncio.Event | None = None  # for a streamed reply: set while the caller keeps up
    held_start: Message | None = None  # the reply's status and headers, until its first part shows whether it is whole
    arrived = False  # the whole body has
    is_small = True
    _awaits_continue = _delivered = _ended = _paused = False
    _lingering: asyncio.TimerHandle | None = None

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self._body = bytearray()  # received, and not yet given to the application
        self._changed = asyncio.Event()
        self.gone: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.channel.setTimeout(self.channel.timeOut)  # the wait for this request is over, and its deadline begins

    async def receive(self) -> Message:
        """The application's ASGI `receive`."""
        if self._awaits_continue and not (self.arrived or self._ended or self.startedWriting):
            self.channel.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        self._awaits_continue = False
        self._resume_reading()
        while not self._ended:
            if self._body or (self.arrived and not self._delivered):
                body, self._delivered = bytes(self._body), self.arrived
                self._body.clear()
                return {"type": "http.request", "body": body, "more_body": not self.arrived}
            self._changed.clear()
            await self._changed.wait()
        return {"type": "http.disconnect"}

    def write_whole(self, start: Message, body: bytes) -> bool:
        """Sends a reply of known length in one write, at a third of Twisted's cost. False if it is not that simple."""
        status, headers = start["status"], start["headers"]
        head = b"".join([b"%s: %s\r\n" % (name.title(), value) for name, value in headers])
        # Twisted's own way leaves out the bodies that must not be sent, and cleans line breaks out of headers.
        is_plain = head.count(b"\n") == head.count(b"\r") == len(headers) and b"Content-Length: " in head
        if not is_plain or self.method == b"HEAD" or status in NO_BODY_CODES or status not in RESPONSES:
            return False
        self.startedWriting = self._response_started = True
        first_line = b"%s %d %s\r\n" % (self.clientproto, status, RESPONSES[status])
        self.channel.writeSequence([first_line, head, b"Server: bowen\r\n\r\n", body])
        self.finish()
        return True

    def gotLength(self, length: int | None) -> None:
        """The headers are complete."""
        self.is_small = length is not None and length <= SMALL_BODY_BYTES
        super().gotLength(0)  # Twisted's own buffer stays empty
        self.requestHeaders.removeHeader(b"upgrade")  # Bowen has no WebSocket route
        channel = self.channel
        # Twisted would invite the body at once. `receive` does so when the application wants it.
        expected = self.getHeader(b"expect") or b""
        self._awaits_continue = expected.lower() == b"100-continue" and channel._version == b"HTTP/1.1"
        self.requestHeaders.removeHeader(b"expect")
        super().requestReceived(channel._command, channel._path, channel._version)  # starts the application

    def handleContentChunk(self, data: bytes) -> None:
        if self._ended:
            return
        self._body += data
        self._changed.set()
        if len(self._body) > SMALL_BODY_BYTES and not self._paused:
            self._paused = True
            self.channel.transport.pauseProducing()

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        """The body is complete."""
        self.arrived = True
        self._changed.set()
        if self._lingering:
            self._lingering.cancel()
            self.finish()

    def finish(self) -> None:
        """The reply is complete. If the body is not, the rest of it is read and dropped, for a moment at most."""
        self._end()
        self._resume_reading()
        if self.arrived:
            super().finish()
        elif not self._lingering:
            abort = self.channel.transport.abortConnection
            self._lingering = asyncio.get_running_loop().call_later(_LINGER_SECONDS, abort)

    def connectionLost(self, reason: object) -> None:
        self._end()
        self._paused = False
        if not self.gone.done():
            self.gone.set_result(None)
        if self._lingering:
            self._lingering.cancel()
        self.resumeProducing()
        super().connectionLost(reason)

    def pauseProducing(self) -> None:
        if self.writable:
            self.writable.clear()

    def resumeProducing(self) -> None:
        if self.writable:
            self.writable.set()

    stopProducing = resumeProducing

    def _end(self) -> None:
        self._ended = True
        self._body.clear()
        self._changed.set()

    def _resume_reading(self) -> None:
        if self._paused:
            self._paused = False
            self.channel.transport.resumeProducing()

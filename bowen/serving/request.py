"""One HTTP request between Twisted and the application.

daphne reads a whole body before the application sees the headers. Here the application starts on the headers, and a
long body is read only on demand, so a request that is refused by its headers costs almost no memory.
"""

import asyncio
from collections.abc import Awaitable

from daphne.http_protocol import WebRequest

from mcpapi.asgi import SMALL_BODY_BYTES, Message

# How long to keep reading the body after an early reply. Closing at once would reset the connection and lose the reply.
_LINGER_SECONDS = 2


class StreamedRequest(WebRequest):  # type: ignore[misc]
    """A daphne request that streams its body to the application. Twisted calls the methods in camel case."""

    writable: asyncio.Event | None = None  # for a streamed reply: set while the caller keeps up
    arrived = False  # whether the whole request body has been received
    is_small = True
    _awaits_continue = _delivered = _ended = _paused = False
    _lingering: asyncio.TimerHandle | None = None

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self._body = bytearray()  # received, and not yet given to the application
        self._changed = asyncio.Event()
        self._awaiting_end: list[asyncio.Future[Message]] = []
        self.channel.all.awaits_request(self.channel)

    def receive(self) -> Awaitable[Message]:
        """The application's ASGI `receive`."""
        self._resume_reading()
        if self._ended or not self._delivered:
            return self._next_message()
        # Only the disconnect can follow. Every search watches for it, and a future spares it a task for that.
        end: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self._awaiting_end = [*(each for each in self._awaiting_end if not each.done()), end]
        return end

    async def _next_message(self) -> Message:
        if self._awaits_continue and not (self.arrived or self._ended or self.startedWriting):
            self.channel.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        self._awaits_continue = False
        while not self._ended:
            if self._body or (self.arrived and not self._delivered):
                body, self._delivered = bytes(self._body), self.arrived
                self._body.clear()
                return {"type": "http.request", "body": body, "more_body": not self.arrived}
            self._changed.clear()
            await self._changed.wait()
        return {"type": "http.disconnect"}

    def gotLength(self, length: int | None) -> None:
        """Starts the application, once the headers are complete."""
        self.is_small = length is not None and length <= SMALL_BODY_BYTES
        super().gotLength(0)  # Twisted's own buffer stays empty
        self.requestHeaders.removeHeader(b"upgrade")  # Bowen has no WebSocket route
        channel = self.channel
        # Twisted would send "100 Continue" at once. `receive` sends it only when the application asks for the body.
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
        """Marks the request body as complete, and finishes the request if its reply was already sent."""
        self.arrived = True
        self._changed.set()
        if self._lingering:
            self._lingering.cancel()
            self.finish()

    def finish(self) -> None:
        """Ends the reply. Any request body still arriving is read and discarded, for `_LINGER_SECONDS` at most."""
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
        for end in self._awaiting_end:
            if not end.done():
                end.set_result({"type": "http.disconnect"})

    def _resume_reading(self) -> None:
        if self._paused:
            self._paused = False
            self.channel.transport.resumeProducing()

"""Limits on request bodies: the size of each, and the total bytes that a process holds at once."""

from balancer.limits.concurrency import FairLimit
from mcpapi.asgi import MAX_BODY_BYTES, SMALL_BODY_BYTES, Message, Receive, body_too_large

MAX_CLIENT_BYTES = 64 * 1024 * 1024
MAX_STRANGER_BYTES = 16 * 1024 * 1024


def body_limits() -> dict[bool, FairLimit]:
    """A process's limits on large bodies, by whether the sender has a token. Those with none crowd out no client."""
    return {
        True: FairLimit(MAX_CLIENT_BYTES, "bytes of large request bodies"),
        False: FairLimit(MAX_STRANGER_BYTES, "bytes of large request bodies without a token"),
    }


class LimitedBody:
    """One request's body, which counts against the limit until the `with` block ends, unless it is small."""

    def __init__(self, receive: Receive, limit: FairLimit, sender: str, declared: int) -> None:
        self._receive, self._limit, self._sender, self._declared = receive, limit, sender, declared
        self._received = self._claimed = 0
        self._is_whole = False

    def __enter__(self) -> Receive:
        """Gives a `receive` that raises SearchError if a limit is exceeded."""
        return lambda: self._receive() if self._is_whole else self._next_part()

    def __exit__(self, *_: object) -> None:
        if self._claimed:
            self._limit.release(self._sender, self._claimed)

    async def _next_part(self) -> Message:
        self._make_room(self._declared)
        message = await self._receive()
        self._received += len(message.get("body", b""))
        self._make_room(self._received)
        self._is_whole = not message.get("more_body")
        return message

    def _make_room(self, size: int) -> None:
        if size > MAX_BODY_BYTES:
            raise body_too_large()
        if size > SMALL_BODY_BYTES and size > self._claimed:
            self._limit.require(self._sender, size - self._claimed)
            self._limit.take(self._sender, size - self._claimed)
            self._claimed = size

"""Limits on request bodies: the size of each, and the total bytes that a process holds at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from balancer.limits.concurrency import FairLimit
from mcpapi.asgi import MAX_BODY_BYTES, SMALL_BODY_BYTES, Message, Receive, body_too_large
from mcpapi.auth.access import Sender

MAX_CLIENT_BYTES = 64 * 1024 * 1024
MAX_STRANGER_BYTES = 16 * 1024 * 1024


class Bodies:
    """Limits the total size of large request bodies. Small ones are not counted, so ordinary calls always get in."""

    def __init__(self) -> None:
        self._of_clients = FairLimit(MAX_CLIENT_BYTES, "bytes of large request bodies")
        # A separate limit, so that tokenless callers on many addresses cannot crowd out callers with a token.
        self._of_strangers = FairLimit(MAX_STRANGER_BYTES, "bytes of large request bodies without a token")

    @contextmanager
    def limited(self, receive: Receive, sender: Sender, declared: int | None) -> Iterator[Receive]:
        """Yields a `receive` that raises SearchError if a limit is exceeded. The body counts until the block ends."""
        limit = self._of_clients if sender.has_token else self._of_strangers
        received = claimed = 0

        def make_room(size: int) -> None:
            nonlocal claimed
            if size > MAX_BODY_BYTES:
                raise body_too_large()
            if size > max(claimed, SMALL_BODY_BYTES):
                limit.require(sender.name, size - claimed)
                limit.take(sender.name, size - claimed)
                claimed = size

        async def receive_within_bounds() -> Message:
            nonlocal received
            make_room(declared or 0)
            message = await receive()
            received += len(message.get("body", b""))
            make_room(received)
            return message

        try:
            yield receive_within_bounds
        finally:
            limit.release(sender.name, claimed)

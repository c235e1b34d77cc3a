"""This process's open SSE streams. Each client gets a fair share, and a stream closes when its token is invalid."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from balancer.core import metrics
from balancer.core.errors import ErrorCode, SearchError
from balancer.limits.concurrency import FairLimit
from mcpapi.auth.access import Access

T = TypeVar("T")

MAX_STREAMS = 5000

_CHECK_TOKENS_EVERY = 1.0


class _OpenStream(NamedTuple, Generic[T]):
    stream: T
    client: str
    token: str
    access: Access
    close: Callable[[], None]


class OpenStreams(Generic[T]):
    def __init__(self) -> None:
        self._entries: dict[str, _OpenStream[T]] = {}
        self._limit = FairLimit(MAX_STREAMS, "streams", retry_after=5)
        self._limit.own_share_code = ErrorCode.TOO_MANY_STREAMS
        self._watching: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, session_id: str, client: str) -> T | None:
        """The stream with this id, if this client opened it."""
        entry = self._entries.get(session_id)
        return entry.stream if entry and entry.client == client else None

    @contextmanager
    def holding(
        self, session_id: str, stream: T, client: str, access: Access, close: Callable[[], None]
    ) -> Iterator[None]:
        """Registers the stream, and calls `close` if its token stops working. Raises SearchError if over the limit."""
        with self._limit.held(client), metrics.STREAMS.track_inprogress():
            self._entries[session_id] = _OpenStream(stream, client, access.token(), access, close)
            self._watching = self._watching or asyncio.create_task(self._close_revoked())
            try:
                yield
            finally:
                del self._entries[session_id]
                if not self._entries:
                    self._watching.cancel()
                    self._watching = None

    async def _close_revoked(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_TOKENS_EVERY)
            holders: dict[str, str | None] = {}  # thousands of streams may share one token
            for entry in list(self._entries.values()):
                if entry.token not in holders:
                    try:
                        holders[entry.token] = await entry.access.client_name(entry.token)
                    except SearchError:
                        # The token is no longer cached and the lookup failed. It may be revoked, so close its streams.
                        holders[entry.token] = None
                if holders[entry.token] != entry.client:
                    entry.close()

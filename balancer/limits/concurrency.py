"""Per-process concurrency limits, each shared fairly between clients."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from balancer.core.callers import ClientConfig
from balancer.core.errors import SearchError
from fairshare.shares import Shares

MAX_SEARCHES = 2400
MAX_READINGS = 1000  # a separate limit, so that crawls that last minutes cannot crowd out searches

_READING = frozenset({"context", "extract", "crawl", "map"})


class FairLimit(Shares):
    """A capacity shared between clients. Refuses with 429 if a client has used its share, or 503 if none is left."""

    def __init__(self, capacity: int, what: str, *, code: str = "too_many_calls", retry_after: int = 1) -> None:
        """`what` names the unit in messages, such as "streams"."""
        super().__init__(capacity)
        self._what, self._code, self._retry_after = what, code, retry_after

    def refusal(self, client: str, amount: int = 1) -> SearchError | None:
        if self.fits(client, amount):
            return None
        if held := self.held_by(client):
            message = f"This client has {held:,} {self._what}, which is its share of this worker. Try again shortly."
            return SearchError(429, self._code, message, retry_after=self._retry_after)
        message = f"This worker is at its limit of {self.capacity:,} {self._what}."
        return SearchError(503, "overloaded", message, retry_after=self._retry_after)

    def claim(self, client: str, amount: int = 1) -> None:
        """Takes the amount, or raises SearchError."""
        if refusal := self.refusal(client, amount):
            raise refusal
        self.take(client, amount)

    @contextmanager
    def held(self, client: str, amount: int = 1) -> Iterator[None]:
        self.claim(client, amount)
        try:
            yield
        finally:
            self.release(client, amount)


class CallsInFlight:
    def __init__(self) -> None:
        self.searches = FairLimit(MAX_SEARCHES, "searches in flight")
        self.readings = FairLimit(MAX_READINGS, "reading calls in flight")

    def __len__(self) -> int:
        return self.searches.used + self.readings.used

    def refusal(self) -> SearchError | None:
        """The error if this node is too full to take a search even from a client with none in flight, else None."""
        return self.searches.refusal("")

    def slot(self, client: ClientConfig, operation: str) -> AbstractContextManager[None]:
        """Counts one call while it runs. Raises SearchError if the client or the node is at its limit."""
        name, cap = client.name, client.max_in_flight
        if cap is not None and self.searches.held_by(name) + self.readings.held_by(name) >= cap:
            message = f"This client may have {cap:,} calls in flight. Wait for one to end."
            raise SearchError(429, "too_many_calls", message, retry_after=1)
        return (self.readings if operation in _READING else self.searches).held(name)

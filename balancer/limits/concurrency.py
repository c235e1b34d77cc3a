"""The calls in flight on one node, shared fairly between clients."""

from collections.abc import Iterator
from contextlib import contextmanager

from balancer.core.callers import ClientConfig
from balancer.core.errors import SearchError
from providers.workers.shares import Shares

MAX_SEARCHES = 2400
MAX_READINGS = 1000  # counted apart, so that crawls that last minutes cannot take the places of searches

_READING = frozenset({"extract", "crawl", "map"})


class CallsInFlight:
    def __init__(self) -> None:
        self._searches, self._readings = Shares(MAX_SEARCHES), Shares(MAX_READINGS)

    def __len__(self) -> int:
        return self._searches.used + self._readings.used

    def refusal(self) -> SearchError | None:
        """The error for a node with no room for a search, even from a client that has none in flight."""
        return None if self._searches.fits("", 1) else _full(self._searches, "searches")

    @contextmanager
    def slot(self, client: ClientConfig, operation: str) -> Iterator[None]:
        """Counts one call while it runs. Raises SearchError if the client or the node has no room for it."""
        shares, kind = (self._readings, "reading calls") if operation in _READING else (self._searches, "searches")
        name, cap = client.name, client.max_in_flight
        if cap is not None and self._searches.held_by(name) + self._readings.held_by(name) >= cap:
            raise _too_many(f"This client may have {cap:,} calls in flight.")
        if not shares.fits(name, 1):
            if held := shares.held_by(name):
                raise _too_many(f"This client has {held:,} {kind} in flight, which is its share of this worker.")
            raise _full(shares, kind)
        shares.take(name, 1)
        try:
            yield
        finally:
            shares.release(name, 1)


def _too_many(message: str) -> SearchError:
    return SearchError(429, "too_many_calls", f"{message} Wait for one to end.", retry_after=1)


def _full(shares: Shares, kind: str) -> SearchError:
    message = f"This worker is at its limit of {shares.capacity:,} {kind} in flight."
    return SearchError(503, "overloaded", message, retry_after=1)

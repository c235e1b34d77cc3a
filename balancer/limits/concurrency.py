"""Per-process concurrency limits, each shared fairly between clients."""

from contextlib import AbstractContextManager

from balancer.core.callers import ClientConfig
from balancer.core.errors import ErrorCode, SearchError
from fairshare.shares import Shares

MAX_SEARCHES = 2400
MAX_READINGS = 1000  # a separate limit, so that crawls that last minutes cannot crowd out searches

_READING = frozenset({"context", "answer", "extract", "crawl", "map"})


class FairLimit(Shares):
    """Shares that refuse with the error that a caller is sent."""

    own_share_code = ErrorCode.TOO_MANY_CALLS

    def require(self, client: str, amount: int = 1) -> None:
        if not self.fits(client, amount):
            raise SearchError.overloaded(self.refusal(client), self.own_share_code)


class CallsInFlight:
    def __init__(self) -> None:
        self.searches = FairLimit(MAX_SEARCHES, "searches in flight")
        self.readings = FairLimit(MAX_READINGS, "reading calls in flight")

    def refusal(self) -> SearchError | None:
        """The error if this node is too full to take a search even from a client with none in flight, else None."""
        return None if self.searches.fits("", 1) else SearchError.overloaded(self.searches.refusal(""))

    def slot(self, client: ClientConfig, operation: str) -> AbstractContextManager[None]:
        """Counts one call while it runs. Raises SearchError if the client or the node is at its limit."""
        name, cap = client.name, client.max_in_flight
        if cap is not None and self.searches.held_by(name) + self.readings.held_by(name) >= cap:
            message = f"This client may have {cap:,} calls in flight. Wait for one to end."
            raise SearchError(429, ErrorCode.TOO_MANY_CALLS, message, retry_after=1)
        return (self.readings if operation in _READING else self.searches).held(name)

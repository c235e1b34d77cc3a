"""Divides a bounded resource between clients."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fairshare.errors import Overloaded

current_client: ContextVar[str] = ContextVar("current_client", default="")

# A client may hold up to this many times the capacity that remains free. So a lone client can get seven eighths,
# and several busy clients tend toward equal shares.
_HELD_TO_FREE = 7


class Shares:
    """Counts how much of `capacity` each client holds. Not thread-safe: the caller does any locking."""

    def __init__(self, capacity: int, unit: str = "places", *, retry_after: float = 1) -> None:
        """`unit` names what is counted, such as "streams", in the message of a refusal."""
        self.capacity, self._unit, self._retry_after = capacity, unit, retry_after
        self.used = 0
        self._held: dict[str, int] = {}

    def held_by(self, client: str) -> int:
        return self._held.get(client, 0)

    def fits(self, client: str, amount: int) -> bool:
        return self.held_by(client) + amount <= _HELD_TO_FREE * (self.capacity - self.used - amount)

    def take(self, client: str, amount: int) -> None:
        self.used += amount
        if held := self._held.pop(client, 0) + amount:
            self._held[client] = held

    def release(self, client: str, amount: int) -> None:
        self.take(client, -amount)

    def refusal(self, client: str) -> Overloaded:
        """The error for a client whose request does not fit."""
        if held := self.held_by(client):
            message = f"this client has {held:,} {self._unit}, which is its share of this worker"
        else:
            message = f"this worker is at its limit of {self.capacity:,} {self._unit}"
        return Overloaded(message, own_share=held > 0, retry_after=self._retry_after)

    def require(self, client: str, amount: int = 1) -> None:
        """Raises the refusal unless the amount fits."""
        if not self.fits(client, amount):
            raise self.refusal(client)

    @contextmanager
    def held(self, client: str, amount: int = 1) -> Iterator[None]:
        """Takes the amount for the `with` block, or raises the refusal."""
        self.require(client, amount)
        self.take(client, amount)
        try:
            yield
        finally:
            self.release(client, amount)

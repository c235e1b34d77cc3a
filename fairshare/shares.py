"""Divides a bounded resource between clients."""

from contextvars import ContextVar

current_client: ContextVar[str] = ContextVar("current_client", default="")

# A client may hold up to this many times the capacity that remains free. So a lone client can get seven eighths,
# and several busy clients tend toward equal shares.
_HELD_TO_FREE = 7


class Shares:
    """Counts how much of `capacity` each client holds. Not thread-safe: the caller does any locking."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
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

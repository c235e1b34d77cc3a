"""Divides a bounded resource between clients."""

from contextvars import ContextVar

current_client: ContextVar[str] = ContextVar("current_client", default="")

# A client may hold this many times what it leaves free. A lone client gets seven eighths, and busy ones even out.
_HELD_TO_FREE = 7


class Shares:
    """Counts what each client holds of `capacity`. The owner does the locking."""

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

"""A circuit breaker. It has no timer: an open breaker admits a probe when checked after its `until` time."""

from collections.abc import Callable
from enum import StrEnum


class BreakerState(StrEnum):
    CLOSED = "closed"
    OPEN = "open"
    HALF_OPEN = "half_open"


class CircuitBreaker:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.state = BreakerState.CLOSED
        self.held = False
        self.reason = ""
        self.until = 0.0
        self.changed_at = 0.0
        # Goes up on each move to or from CLOSED. A call's outcome is ignored if this has changed since the call began.
        self.generation = 0
        self._failures = 0
        self._on_change = on_change

    @property
    def closed(self) -> bool:
        return self.state is BreakerState.CLOSED

    def wants_probe(self, now: float) -> bool:
        return not self.closed and not self.held and now >= self.until

    def begin_probe(self, now: float, timeout: float) -> None:
        """Starts a probe. Another is admitted after `timeout`, in case this one's process has died."""
        self._move(BreakerState.HALF_OPEN, now, self.reason, now + timeout)

    def drop_probe(self, now: float) -> None:
        """Reopens the breaker after an inconclusive probe, and lets the next search probe again at once."""
        if self.state is BreakerState.HALF_OPEN:
            self._move(BreakerState.OPEN, now, self.reason, now)

    def succeed(self, generation: int, now: float) -> None:
        if generation == self.generation:
            self._failures = 0
            if not self.closed:
                self._move(BreakerState.CLOSED, now)

    def fail(self, generation: int, now: float, reason: str, threshold: int, cooldown: float) -> None:
        if generation != self.generation or self.state is BreakerState.OPEN:
            return
        self._failures += 1
        if self.state is BreakerState.HALF_OPEN or self._failures >= threshold:
            self._move(BreakerState.OPEN, now, reason, now + cooldown)

    def adopt(self, state: BreakerState, reason: str, until: float, changed_at: float) -> None:
        """Takes the state that another process or an operator stored, if it is newer."""
        if changed_at > self.changed_at:
            self._set(state, reason, until, changed_at)

    def _move(self, state: BreakerState, now: float, reason: str = "", until: float = 0.0) -> None:
        self._set(state, reason, until, later_than(self.changed_at, now))
        self._on_change()

    def _set(self, state: BreakerState, reason: str, until: float, changed_at: float) -> None:
        if self.closed != (state is BreakerState.CLOSED):
            self.generation += 1
        self.state, self.reason, self.until, self.changed_at = state, reason, until, changed_at
        self._failures = 0


def later_than(last: float, now: float) -> float:
    """A time after `last` even if the clocks disagree, rounded so that the database stores it unchanged."""
    return round(max(now, last + 0.002), 3)

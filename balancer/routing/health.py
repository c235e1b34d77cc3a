"""The breaker and the cooldown of one key or provider."""

from collections.abc import Callable

from balancer.core.health import Stamped, StoredHealth, Subject
from balancer.routing.breaker import BreakerState, CircuitBreaker
from balancer.routing.cooldown import Cooldown
from providers.errors import Outcome


class SubjectHealth:
    def __init__(self, subject: Subject, on_change: Callable[["SubjectHealth"], None]) -> None:
        self.subject = subject
        self.breaker = CircuitBreaker(self._changed)
        self.cooldown = Cooldown(self._changed)
        self._on_change = on_change
        self._awaits_success = self._succeeded = False

    def note_success(self) -> None:
        """Notes a call that succeeded. After a reset that changes no state, but the good news still has to be sent."""
        self._succeeded = self._is_well
        if self._succeeded and self._awaits_success:
            self._awaits_success = False
            self._on_change(self)

    def stored(self) -> StoredHealth:
        breaker, cooldown = self.breaker, self.cooldown
        return StoredHealth(
            Stamped(breaker.state.value, breaker.reason, breaker.until, breaker.changed_at),
            Stamped(cooldown.state.value, cooldown.reason, cooldown.until, cooldown.changed_at),
            breaker.held,
            succeeded=self._succeeded,
        )

    def bring_forward(self, seconds: float) -> None:
        """Keeps each pause as long as it was, after the clock was set back. A spent key waits for a date."""
        self.breaker.until = max(0.0, self.breaker.until - seconds)
        if self.cooldown.state is not Outcome.SPENT:
            self.cooldown.until = max(0.0, self.cooldown.until - seconds)

    def adopt(self, stored: StoredHealth) -> None:
        self.breaker.held = stored.held
        self.breaker.adopt(BreakerState(stored.breaker.state), *stored.breaker[1:])
        self.cooldown.adopt(Outcome(stored.cooldown.state), *stored.cooldown[1:])
        self._awaits_success = stored.awaits_success
        self._succeeded &= self._is_well

    @property
    def _is_well(self) -> bool:
        return self.breaker.closed and self.cooldown.ok

    def _changed(self) -> None:
        self._succeeded &= self._is_well
        self._on_change(self)

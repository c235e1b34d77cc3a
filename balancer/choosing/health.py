"""The breaker and the standing of one key or provider, and the form in which they are stored."""

from collections.abc import Callable
from typing import NamedTuple

from balancer.choosing.breaker import Breaker, State
from balancer.choosing.standing import Standing
from providers.errors import Outcome


class Subject(NamedTuple):
    provider_id: int
    key_id: int | None


class Stamped(NamedTuple):
    state: str
    reason: str
    until: float
    changed_at: float


class StoredHealth(NamedTuple):
    breaker: Stamped
    standing: Stamped
    held: bool


class Health:
    def __init__(self, subject: Subject, on_change: Callable[["Health"], None]) -> None:
        self.subject = subject
        self.breaker = Breaker(lambda: on_change(self))
        self.standing = Standing(lambda: on_change(self))

    def stored(self) -> StoredHealth:
        breaker, standing = self.breaker, self.standing
        return StoredHealth(
            Stamped(breaker.state.value, breaker.reason, breaker.until, breaker.changed_at),
            Stamped(standing.state.value, standing.reason, standing.until, standing.changed_at),
            breaker.held,
        )

    def adopt(self, stored: StoredHealth) -> None:
        self.breaker.held = stored.held
        self.breaker.adopt(State(stored.breaker.state), *stored.breaker[1:])
        self.standing.adopt(Outcome(stored.standing.state), *stored.standing[1:])

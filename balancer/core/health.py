"""The state of breakers and cooldowns as plain values, for copying between memory and the database."""

from typing import NamedTuple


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
    cooldown: Stamped
    held: bool

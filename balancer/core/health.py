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
    awaits_success: bool = False  # an alert said that it fails, and none has said that it works again
    succeeded: bool = False  # a call has succeeded since this process last knew of a fault

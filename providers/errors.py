"""How a call to a provider can end. An outcome exists only where the search acts differently on it."""

from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    EMPTY = "empty"  # the provider worked, and found nothing

    INVALID = "invalid"  # the key is rejected
    SPENT = "spent"  # the key has no credit left
    THROTTLED = "throttled"  # the key hit a rate limit

    OUTAGE = "outage"  # a server fault, no connection, or an unreadable reply
    TIMEOUT = "timeout"
    REFUSED = "refused"  # this request is at fault; another provider may take it
    BLOCKED = "blocked"  # a keyless engine refuses this address, or shows a CAPTCHA
    UNRELATED = "unrelated"  # a keyless engine gave hits for some other query
    RETIRED = "retired"  # the endpoint is gone for good

    LOST = "lost"  # another attempt, running in parallel, answered first
    CANCELLED = "cancelled"  # the caller disconnected, or the deadline passed
    PROBING = "probing"  # a probe of an open breaker, still running when the reply was sent
    SKIPPED = "skipped"  # the provider was not called


class ProviderError(Exception):
    """A call that gave no usable reply. `message` is shown to operators and callers."""

    def __init__(
        self, outcome: Outcome, message: str, *, retry_after: float | None = None, key_only: bool = False
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.message = message
        self.retry_after = retry_after  # seconds until the key or engine is worth another call
        self.key_only = key_only  # the limit is on this key alone, not on its account's other keys
        self.by_model: dict[str, str] = {}  # each model's error message, when an LLM gateway was tried

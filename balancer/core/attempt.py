"""The record of one call to a provider, or of why a provider was passed over."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from balancer.core.shape import HIDDEN, OPTIONAL, JsonBody
from providers.errors import Outcome

# Why a call was made: in its turn, as a hedge (stored as "rival"), to test an open breaker, or as the last option.
Role = Literal["turn", "rival", "probe", "last_resort"]
HEDGE: Role = "rival"


@dataclass
class Attempt(JsonBody):
    provider: str
    """The provider that was called."""
    outcome: Outcome
    """`ok`, or how the call failed."""
    detail: str = field(default="", metadata=OPTIONAL)
    """The cause of a failure."""
    key: str = field(default="", metadata=HIDDEN)  # masked
    role: Role = field(default="turn", metadata=HIDDEN)
    started_ms: int = field(default=0, metadata=HIDDEN)  # since the search began
    latency_ms: int = 0
    """How long the call took."""
    credits: float = field(default=0, metadata=HIDDEN)
    cost: float = field(default=0, metadata=HIDDEN)
    # For an LLM gateway, the error message from each model that was tried.
    by_model: Mapping[str, str] | None = field(default=None, metadata=HIDDEN)

    @property
    def is_listed(self) -> bool:
        return self.outcome is not Outcome.SKIPPED

    def describe(self) -> str:
        return f"{self.provider}: {self.outcome}" + (f" ({self.detail})" if self.detail else "")


def calls_made(attempts: Iterable[Attempt]) -> list[Attempt]:
    """The attempts that reached a provider."""
    return [each for each in attempts if each.outcome is not Outcome.SKIPPED]

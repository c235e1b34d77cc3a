"""The record of what a search tried."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from providers.errors import Outcome

# Why a call was made: in its turn, beside a slow one, to test an open breaker, or for want of anything else.
Role = Literal["turn", "rival", "probe", "last_resort"]


@dataclass(slots=True)
class Attempt:
    provider: str
    outcome: Outcome
    detail: str = ""
    key: str = ""  # masked
    role: Role = "turn"
    started_ms: int = 0  # since the search began
    latency_ms: int = 0
    credits: float = 0
    cost: float = 0
    by_model: Mapping[str, str] | None = None  # an LLM gateway's failure for each model

    def public(self) -> dict[str, Any]:
        shown = {"provider": self.provider, "outcome": self.outcome.value, "latency_ms": self.latency_ms}
        return shown | {"detail": self.detail} if self.detail else shown

    def describe(self) -> str:
        return f"{self.provider}: {self.outcome}" + (f" ({self.detail})" if self.detail else "")

"""The interface of an operation that any provider can run, and the result of a successful call."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from balancer.core.config import ProviderConfig
from providers.exchange import Send
from providers.values import Endpoint

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class AttemptResult(Generic[T]):
    provider: ProviderConfig
    value: T
    empty: bool = False
    credits: float | None = None  # what the provider says it charged
    cost: float | None = None


class Operation(ABC, Generic[T]):
    """A search, an answer or a reading, in a form that any provider can be asked for."""

    profile: str  # groups calls of similar latency, for deciding when a call is slow

    @abstractmethod
    def credits(self, provider: ProviderConfig) -> float:
        """The most that one call can cost."""

    @abstractmethod
    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[T]:
        """Asks one provider. Raises ProviderError when the call gives nothing usable."""

    def timeout(self, provider: ProviderConfig) -> float:
        return provider.timeout

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return True

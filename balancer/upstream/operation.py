"""The interface of an operation that any provider can run, and the result of a successful call."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from balancer.core.config import ProviderConfig
from balancer.core.read_only import read_only
from balancer.routing.disclosure import LinkToRead, Occasion, Passages, QueryText
from providers.exchange import Send
from providers.values import Endpoint

T = TypeVar("T")


@read_only
class AttemptResult(Generic[T]):
    provider: ProviderConfig
    value: T
    empty: bool = False
    credits: float | None = None  # what the provider says it charged
    cost: float | None = None


class Operation(ABC, Generic[T]):
    """A search, an answer or a reading, in a form that any provider can be asked for."""

    profile: str  # groups calls of similar latency, for deciding when a call is slow
    sends_other_text = False  # a provider gets more of the caller's text than the query, and its errors may quote it

    @abstractmethod
    def credits(self, provider: ProviderConfig) -> float:
        """The most that one call can cost."""

    @abstractmethod
    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[T]:
        """Asks one provider. Raises ProviderError when the call gives nothing usable."""

    @property
    def is_committed(self) -> bool:
        """Whether some of one provider's reply has reached the caller, so that no other can take over."""
        return False

    def disclosed(self, occasion: Occasion) -> QueryText | LinkToRead | Passages:
        """The kind of text that a provider would see."""
        return QueryText(occasion)

    def most_cost(self, provider: ProviderConfig) -> float | None:
        """The most that one call can cost in US dollars, where that depends on more than its credits."""
        return None

    def cost_so_far(self, provider: ProviderConfig) -> float | None:
        """What an unfinished call has cost in US dollars, where that can be told."""
        return None

    def timeout(self, provider: ProviderConfig) -> float:
        return provider.timeout

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return True

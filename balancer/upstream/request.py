"""One piece of upstream work, and all that its attempts share."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from balancer.core.attempt import Attempt
from balancer.core.config import ProviderConfig, Routing
from balancer.core.errors import SearchError
from balancer.limits.clients import Limit
from balancer.limits.ledger import Ledger
from balancer.limits.rate_limiter import RateLimiter
from balancer.routing.hedging import HedgeBudget
from providers.errors import Outcome
from providers.exchange import Send
from providers.values import Endpoint

if TYPE_CHECKING:
    from providers.http.transport import HttpTransport

T = TypeVar("T")


@dataclass(slots=True)
class AttemptResult(Generic[T]):
    provider: ProviderConfig
    value: T
    empty: bool = False
    credits: float | None = None  # what the provider says it charged
    cost: float | None = None


class Operation(ABC, Generic[T]):
    """What to ask of whichever provider gets the call: a search, an answer, a page to read."""

    profile: str  # calls of one profile take about as long as each other

    @abstractmethod
    def credits(self, provider: ProviderConfig) -> float:
        """The most that one call can cost."""

    @abstractmethod
    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[T]:
        """Raises ProviderError when the call gives nothing usable."""

    def timeout(self, provider: ProviderConfig) -> float:
        return provider.timeout

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return True


@dataclass(slots=True)
class Runtime:
    """What attempts need of the process that they run in."""

    clock: Callable[[], float]
    rng: random.Random
    ledger: Ledger
    rates: RateLimiter
    transport: "HttpTransport | None" = None
    hedges: HedgeBudget = field(default_factory=HedgeBudget)
    tasks: set["asyncio.Task[Any]"] = field(default_factory=set)

    def open_transport(self) -> "HttpTransport":
        """Made on first use: the HTTP libraries are a sixth of the time that an editor waits for `bowen stdio`."""
        if self.transport is None:
            from providers.http.transport import HttpTransport

            self.transport = HttpTransport()
        return self.transport

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """A task that outlives its starter, and that shutdown waits for."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task


@dataclass(slots=True)
class UpstreamRequest(Generic[T]):
    operation: Operation[T]
    runtime: Runtime
    routing: Routing
    started: float  # this and the deadline are in the event loop's time
    deadline: float
    attempts: list[Attempt]
    budgets: Sequence[Limit] = ()
    subject: str = ""  # the query, which must stay out of all that is shared with other callers
    refusal: SearchError | None = None  # set when a budget stops a call
    timed_out: bool = False
    turn_in: float | None = None  # set when the only thing lacking was a turn soon enough

    def failure(self) -> SearchError:
        """The error for an errand that no provider delivered."""
        if self.refusal:
            return self.refusal
        causes = "; ".join(dict.fromkeys(attempt.describe() for attempt in self.attempts)) or "no call was made"
        if self.timed_out:
            message = f"No provider answered within {self.deadline - self.started:.3g} s. {causes}"
            return SearchError(504, "deadline_exceeded", message, attempts=self.attempts)
        if self.turn_in is not None and all(attempt.outcome is Outcome.SKIPPED for attempt in self.attempts):
            message = f"Every key is at its rate limit. {causes}"
            return SearchError(503, "overloaded", message, attempts=self.attempts, retry_after=self.turn_in)
        return SearchError(502, "all_providers_failed", f"Every provider failed. {causes}", attempts=self.attempts)

"""The per-process services that calls to providers use: clock, ledger, rate limiter, HTTP transport and tasks."""

import asyncio
import random
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from balancer.limits.ledger import Ledger
from balancer.limits.rate_limiter import RateLimiter
from balancer.routing.hedging import HedgeBudget

if TYPE_CHECKING:
    from providers.http.transport import HttpTransport

T = TypeVar("T")


def build_transport() -> "HttpTransport":
    """The transport for calls to providers."""
    # Imported lazily: the HTTP libraries would take a sixth of the startup time of `bowen stdio`.
    from providers.http.transport import HttpTransport

    return HttpTransport()


@dataclass(slots=True)
class Runtime:
    clock: Callable[[], float]
    rng: random.Random
    ledger: Ledger
    rates: RateLimiter
    transport: "HttpTransport | None" = None
    hedges: HedgeBudget = field(default_factory=HedgeBudget)
    tasks: set["asyncio.Task[Any]"] = field(default_factory=set)

    def open_transport(self) -> "HttpTransport":
        """The shared transport, which is built on first use."""
        if self.transport is None:
            self.transport = build_transport()
        return self.transport

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Starts a task that may outlive its caller, and that shutdown cancels and awaits."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

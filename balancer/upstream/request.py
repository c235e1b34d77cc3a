"""One request to the providers, and the result of trying them."""

from collections.abc import Iterator, Sequence
from dataclasses import field
from typing import Generic

from balancer.core.attempt import Attempt, calls_made
from balancer.core.config import Routing
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.read_only import read_only
from balancer.limits.clients import Limit
from balancer.routing.disclosure import Audience
from balancer.routing.pool import Pool
from balancer.upstream.operation import AttemptResult, Operation, T
from balancer.upstream.runtime import Runtime


@read_only
class UpstreamRequest(Generic[T]):
    operation: Operation[T]
    runtime: Runtime
    routing: Routing
    started: float  # this and the deadline are in the event loop's time
    deadline: float
    attempts: list[Attempt]  # each attempt adds its record here
    budgets: Sequence[Limit] = ()
    subject: str = ""  # the query, so that it can be removed from error messages that other callers can see
    audience: Audience = field(default_factory=Audience)
    # The keyed providers that were passed over only because of a rate limit, and so have not failed.
    paced: set[str] = field(default_factory=set)


@read_only
class UpstreamResult(Generic[T]):
    """What the providers gave, and what kept them from giving more."""

    results: Sequence[AttemptResult[T]] = ()
    timed_out: bool = False
    refusal: SearchError | None = None  # set if a budget or an overloaded node stopped a call
    retry_in: float | None = None  # a rate limit would have let a call through after this many seconds

    def error(self, upstream: UpstreamRequest[T], route: Sequence[Pool], advice: str = "") -> SearchError:
        """The error to raise when there are no results. It names each provider once, and ends with any advice."""
        if self.refusal:
            return self.refusal
        attempts = upstream.attempts
        causes = "; ".join(_causes(attempts, route, upstream.runtime.clock())) or "no call was made"
        causes += f". {advice}" if advice else ""
        if self.timed_out:
            message = f"No provider answered within {upstream.deadline - upstream.started:.3g} s. {causes}"
            return SearchError(504, ErrorCode.DEADLINE_EXCEEDED, message, attempts=attempts)
        if self.retry_in is not None and not calls_made(attempts):
            message = f"Every key is at its rate limit. {causes}"
            return SearchError(503, ErrorCode.OVERLOADED, message, attempts=attempts, retry_after=self.retry_in)
        return SearchError(502, ErrorCode.ALL_PROVIDERS_FAILED, f"Every provider failed. {causes}", attempts=attempts)


def _causes(attempts: Sequence[Attempt], route: Sequence[Pool], now: float) -> Iterator[str]:
    pools = {pool.config.name: pool for pool in route}
    for name in dict.fromkeys(each.provider for each in attempts):
        own = [each for each in attempts if each.provider == name]
        causes = dict.fromkeys(each.describe().removeprefix(f"{name}: ") for each in calls_made(own) or own)
        remedy = pools[name].remedy(now) if name in pools else ""
        yield f"{name}: " + ", ".join(filter(None, [*causes, remedy]))

"""What every stage of the pipeline is handed."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from prometheus_client import Counter

from balancer.core.attempt import Attempt
from balancer.core.callers import Caller
from balancer.core.details import CallDetails
from balancer.core.read_only import read_only
from balancer.core.reading_reply import ReplyPage
from balancer.core.reply import Result, SearchResults
from balancer.core.request import Request, SearchRequest
from balancer.gateway import Gateway
from balancer.limits import clients
from balancer.policy.request_texts import Screening
from balancer.ranking.service import Ranking
from balancer.routing.disclosure import Passages, why_withheld
from balancer.routing.plan import Plan
from balancer.upstream.operation import Operation
from balancer.upstream.ranker_call import RankerCalls
from balancer.upstream.request import UpstreamRequest

R = TypeVar("R", bound=Request, covariant=True)
S = TypeVar("S", bound=Request)
T = TypeVar("T")

_NO_PLAN = Plan(())
_MIN_SECONDS_TO_CUT = 0.25


@dataclass(slots=True)
class CallRecord:
    """What has happened in one call so far. Its sub-requests add to the same record, which fills the audit row."""

    id: str
    operation: str  # search, context, extract, crawl or map
    arrived: float  # wall-clock time
    started: float  # in the event loop's time
    screening: Screening
    attempts: list[Attempt] = field(default_factory=list)
    saved: float = 0  # US dollars not spent, thanks to the cache or to joining an identical call
    cache_counters: list[Counter] = field(default_factory=list)  # one hit or miss counter for each cache lookup
    shared_tasks: list["asyncio.Task[Any]"] = field(default_factory=list)  # tasks that identical calls may join
    recording: str = ""  # the name of the recording in use
    replayed: bool = False  # the reply came from that recording
    trace_id: str = ""  # the caller's, or that of the span that Bowen made
    provider_ids: Mapping[str, int] = field(default_factory=dict)  # by name, as they were when the call was routed

    @property
    def cost(self) -> float:
        """In US dollars."""
        return round(sum(each.cost for each in self.attempts), 6)

    def elapsed_ms(self) -> int:
        return round((asyncio.get_running_loop().time() - self.started) * 1000)


@read_only
class RequestContext(Generic[R]):
    """One call: who made it, what it asks, and how it is routed.

    A stage that changes the request or the plan passes a copy on, so the stages before it keep their own view.
    """

    gateway: Gateway
    caller: Caller
    request: R
    details: CallDetails
    record: CallRecord
    plan: Plan = _NO_PLAN  # the routing stage sets the plan and the deadline
    deadline: float = 0  # in the event loop's time
    _key: str = ""

    @property
    def key(self) -> str:
        """The cache key, which is the same for all calls that would get the same results.

        Changing the request, details or plan drops it. Reading it then raises, or different calls would share a result.
        """
        if not self._key:
            raise RuntimeError("No cache key: change the request or the plan above the stage that derives the key.")
        return self._key

    def with_request(self, request: S, details: CallDetails | None = None) -> "RequestContext[S]":
        """A copy with this request. Give `details` when it is of another kind, or they are kept."""
        details = details or self.details
        return RequestContext(self.gateway, self.caller, request, details, self.record, self.plan, self.deadline)

    def with_details(self, **changes: Any) -> "RequestContext[R]":
        return self.with_request(self.request, replace(self.details, **changes))

    def with_plan(self, plan: Plan, deadline: float) -> "RequestContext[R]":
        return RequestContext(self.gateway, self.caller, self.request, self.details, self.record, plan, deadline)

    def with_key(self, key: str) -> "RequestContext[R]":
        kept = (self.gateway, self.caller, self.request, self.details, self.record, self.plan, self.deadline)
        return RequestContext(*kept, key)

    def ranking_for(self, sources: Iterable[Result | ReplyPage]) -> Ranking:
        """The ranking for these sources' text: with the reranking service only if it may see them, and at its price."""
        gateway, record, audience = self.gateway, self.record, self.plan.audience
        config = gateway.ranking.config
        if config.ranker != "remote":
            return gateway.ranking
        text = Passages(private=audience.any_private(sources))
        if why_withheld(audience, config, text):
            return gateway.ranking.local_only()
        budgets = clients.budgets(self.caller.client, gateway.config, record.arrived)
        return Ranking(config, RankerCalls(config, gateway.runtime, budgets, record.attempts, record.started).send)

    def seconds_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    def seconds_to_cut(self) -> float:
        """The time allowed for shortening texts to `max_chars`. Never zero, even when the deadline has passed."""
        return max(self.seconds_left(), _MIN_SECONDS_TO_CUT)

    @contextmanager
    def upstream(self, operation: Operation[T]) -> Iterator[UpstreamRequest[T]]:
        """A request to the providers, within this call's deadline and budgets. Its attempts then join the record."""
        runtime, routing, record = self.gateway.runtime, self.gateway.config.routing, self.record
        budgets = clients.budgets(self.caller.client, self.gateway.config, record.arrived)
        subject, audience = self.request.subject, self.plan.audience
        upstream = UpstreamRequest(
            operation, runtime, routing, record.started, self.deadline, [], budgets, subject, audience
        )
        try:
            yield upstream
        finally:
            record.attempts += upstream.attempts


# The rest of a pipeline, as a stage sees it.
Next = Callable[[RequestContext[S]], Coroutine[Any, Any, T]]

# What a stage that works on a search's results is handed.
SearchContext = RequestContext[SearchRequest]
NextSearch = Next[SearchRequest, SearchResults]

"""What surrounds every search and every reading call: admission before it, one audit row after."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from types import TracebackType
from typing import Any, Self, TypeVar

import orjson
import structlog

from balancer.audit.privacy import redact
from balancer.audit.rows import Row, new_id
from balancer.core import metrics
from balancer.core.attempt import Attempt
from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.core.request import Request
from balancer.core.text import one_line
from balancer.gateway import Gateway
from balancer.limits import clients
from balancer.limits.ledger import Meter
from balancer.models.search_log import MAX_NAME_CHARS
from balancer.upstream.request import Operation, UpstreamRequest
from providers.errors import Outcome

T = TypeVar("T")

# Options that say how a search was run, and nothing of what it was about.
_IMPERSONAL = frozenset({"max_results", "mode", "providers", "fallback", "search_depth", "cache", "timeout"})
_SUBJECT = frozenset({"query"})

log = structlog.get_logger("bowen.search")


class RequestContext:
    def __init__(self, gateway: Gateway, caller: Caller, operation: str, subject: str, request: Request) -> None:
        """`subject` is the query, or the URLs to read."""
        self._gateway, self._caller, self._request = gateway, caller, request
        self._arrived = gateway.runtime.clock()
        self._started = asyncio.get_running_loop().time()
        self._subject = subject
        self._counts: Sequence[Meter] = ()
        self.operation = operation
        self.id = new_id(self._arrived)
        self.attempts: list[Attempt] = []
        self.outcome = "ok"
        self.provider = ""
        self.urls: Sequence[str] = ()
        self.cached = False
        self.saved = 0.0
        self.work: asyncio.Future[Any] | None = None  # may outlive the caller; the row then waits for it

    def elapsed_ms(self) -> int:
        return round((asyncio.get_running_loop().time() - self._started) * 1000)

    def upstream(self, operation: Operation[T], seconds: float) -> UpstreamRequest[T]:
        """Upstream work on this visit's account, due `seconds` after it arrived."""
        runtime, routing = self._gateway.runtime, self._gateway.config.routing
        budgets = clients.budgets(self._caller.client, routing, self._arrived)
        return UpstreamRequest(
            operation, runtime, routing, self._started, self._started + seconds, self.attempts, budgets, self._subject
        )

    async def __aenter__(self) -> Self:
        gateway, runtime = self._gateway, self._gateway.runtime
        if refusal := gateway.refusal():
            metrics.ERRORS.labels(refusal.code).inc()
            raise refusal
        gateway.in_flight += 1
        try:
            self._counts = await clients.admit(self._caller, runtime.rates, runtime.ledger, self._arrived)
        except BaseException as error:
            await self.__aexit__(type(error), error, None)
            raise
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        audit = self._gateway.audit
        if isinstance(error, asyncio.CancelledError):
            self.outcome = "cancelled"
            if self.work and not self.work.done():
                self.work.add_done_callback(lambda _: self._record(None))
            else:
                self._record(None)
            return
        failure = error
        if error is not None and not isinstance(error, SearchError):
            log.error("A search crashed", id=self.id, exc_info=error)
            failure = SearchError(500, "internal_error", f"Bowen failed. Its log has the cause, under {self.id}.")
        assert failure is None or isinstance(failure, SearchError)
        if not await self._record(failure):
            raise audit.refusal()
        if failure is not error and failure:
            raise failure from error

    def _record(self, failure: SearchError | None) -> "asyncio.Future[bool]":
        if failure:
            self.outcome = "refused" if failure.status < 500 else "failed"
            metrics.ERRORS.labels(failure.code).inc()
            if all(attempt.outcome is Outcome.SKIPPED for attempt in self.attempts):  # turned away, at no cost
                for meter in self._counts:
                    self._gateway.runtime.ledger.give_back(meter, 1)
        row = self._row(failure)
        metrics.SEARCHES.labels(self.provider or "none").inc()
        metrics.DURATION.observe(row.latency_ms / 1000)
        log.info(
            self.operation,
            id=row.id,
            client=row.client,
            door=row.door,
            outcome=failure.code if failure else row.outcome,
            provider=row.provider,
            cached=row.cached,
            ms=row.latency_ms,
        )
        self._gateway.in_flight -= 1
        return self._gateway.audit.write(row)

    def _row(self, failure: SearchError | None) -> Row:
        caller, config, request = self._caller, self._gateway.config, self._request
        full = config.privacy == "full"
        names = (request.model_fields_set & type(request).model_fields.keys()) - _SUBJECT
        options = {name: getattr(request, name) for name in sorted(names if full else names & _IMPERSONAL)}
        # A provider's error text can quote the query.
        attempts = self.attempts if full else [replace(each, detail="", by_model=None) for each in self.attempts]
        called = dict.fromkeys(each.provider for each in self.attempts if each.outcome is not Outcome.SKIPPED)
        return Row(
            id=self.id,
            created_at=self._arrived,
            client=caller.client.name,
            end_user=one_line(caller.end_user)[:MAX_NAME_CHARS],
            run=one_line(caller.run)[:MAX_NAME_CHARS],
            address=one_line(caller.address)[:64],
            door=caller.interface,
            operation=self.operation,
            query=redact(self._subject, config),
            options=orjson.dumps(options).decode(),
            outcome=self.outcome,
            error="" if not failure else one_line(f"{failure.code}: {failure.message}") if full else failure.code,
            provider=self.provider,
            called=f",{','.join(called)}," if called else "",
            cached=self.cached,
            result_count=len(self.urls),
            latency_ms=self.elapsed_ms(),
            cost=round(sum(each.cost for each in self.attempts), 6),
            saved=self.saved,
            attempts=orjson.dumps(attempts).decode(),
            urls=orjson.dumps([kept for url in self.urls if (kept := redact(url, config))]).decode(),
        )

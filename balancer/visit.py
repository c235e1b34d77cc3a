"""What surrounds every search and every reading call: admission before it, one audit row after."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from types import TracebackType
from typing import Any, Self, TypeVar

import orjson
import structlog

from balancer import limits, metrics
from balancer.attempts.errand import Errand, Job
from balancer.audit.privacy import veil
from balancer.audit.rows import Row, new_id
from balancer.callers import Caller
from balancer.errors import SearchError
from balancer.gateway import Gateway
from balancer.models.search_log import MOST_NAME_CHARS
from balancer.request import Request
from balancer.storage.ledger import Meter
from balancer.text import one_line
from balancer.trace import Attempt
from providers.errors import Outcome

T = TypeVar("T")

# Options that say how a search was run, and nothing of what it was about.
_IMPERSONAL = frozenset({"max_results", "mode", "providers", "fallback", "search_depth", "cache", "timeout"})
_SUBJECT = frozenset({"query"})

log = structlog.get_logger("bowen.search")


class Visit:
    def __init__(self, gateway: Gateway, caller: Caller, operation: str, subject: str, request: Request) -> None:
        """`subject` is the query, or the URLs to read."""
        self._gateway, self._caller, self._request = gateway, caller, request
        self._arrived = gateway.services.clock()
        self._started = asyncio.get_running_loop().time()
        self._subject = subject
        self._counts: Sequence[Meter] = ()
        self.operation = operation
        self.id = new_id(self._arrived)
        self.trace: list[Attempt] = []
        self.outcome = "ok"
        self.provider = ""
        self.urls: Sequence[str] = ()
        self.cached = False
        self.saved = 0.0
        self.work: asyncio.Future[Any] | None = None  # may outlive the caller; the row then waits for it

    def elapsed_ms(self) -> int:
        return round((asyncio.get_running_loop().time() - self._started) * 1000)

    def errand(self, job: Job[T], seconds: float) -> Errand[T]:
        """Upstream work on this visit's account, due `seconds` after it arrived."""
        services, routing = self._gateway.services, self._gateway.config.routing
        budgets = limits.budgets(self._caller.client, routing, self._arrived)
        return Errand(
            job, services, routing, self._started, self._started + seconds, self.trace, budgets, self._subject
        )

    async def __aenter__(self) -> Self:
        gateway, services = self._gateway, self._gateway.services
        if refusal := gateway.refusal():
            metrics.ERRORS.labels(refusal.code).inc()
            raise refusal
        gateway.in_flight += 1
        try:
            self._counts = await limits.admit(self._caller, services.rates, services.ledger, self._arrived)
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
            if all(attempt.outcome is Outcome.SKIPPED for attempt in self.trace):  # turned away, at no cost
                for meter in self._counts:
                    self._gateway.services.ledger.give_back(meter, 1)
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
        attempts = self.trace if full else [replace(each, detail="", by_model=None) for each in self.trace]
        called = dict.fromkeys(each.provider for each in self.trace if each.outcome is not Outcome.SKIPPED)
        return Row(
            id=self.id,
            created_at=self._arrived,
            client=caller.client.name,
            end_user=one_line(caller.end_user)[:MOST_NAME_CHARS],
            run=one_line(caller.run)[:MOST_NAME_CHARS],
            address=one_line(caller.address)[:64],
            door=caller.door,
            operation=self.operation,
            query=veil(self._subject, config),
            options=orjson.dumps(options).decode(),
            outcome=self.outcome,
            error="" if not failure else one_line(f"{failure.code}: {failure.message}") if full else failure.code,
            provider=self.provider,
            called=f",{','.join(called)}," if called else "",
            cached=self.cached,
            result_count=len(self.urls),
            latency_ms=self.elapsed_ms(),
            cost=round(sum(each.cost for each in self.trace), 6),
            saved=self.saved,
            attempts=orjson.dumps(attempts).decode(),
            urls=orjson.dumps([kept for url in self.urls if (kept := veil(url, config))]).decode(),
        )

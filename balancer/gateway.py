"""One process's search state, and the background loops that sync it with the database."""

import asyncio
import math
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import structlog
from django.conf import settings
from django.db import Error

from balancer.audit import refused_access
from balancer.audit.refusals import EarlyRefusals, RefusalCounter
from balancer.audit.tracing import TracingUnavailable, close_tracer, open_tracer
from balancer.audit.writer import AuditWriter
from balancer.cache.single_flight import SingleFlight
from balancer.cache.store import Cache
from balancer.core import faults, metrics
from balancer.core.callers import ClientConfig, Clients
from balancer.core.config import Config, RankerConfig
from balancer.core.errors import SearchError
from balancer.core.machine import MachineWatch, WorkerGauges
from balancer.crawls.store import CrawlStore
from balancer.limits.concurrency import CallsInFlight
from balancer.limits.ledger import Ledger
from balancer.limits.rate_limiter import RateLimiter
from balancer.people.known_tokens import KnownTokens
from balancer.policy.screen import Screen, Screens, screens
from balancer.ranking.service import Ranking
from balancer.recordings.file import load_replay_file
from balancer.recordings.store import RecordingStore
from balancer.routing.pools import Pools
from balancer.routing.prices import ruled_out
from balancer.storage.changes import Changes, read_changes
from balancer.storage.database import DatabaseThread
from balancer.storage.health_rows import store_health
from balancer.storage.redis import SharedRedis
from balancer.upstream.runtime import Runtime

if TYPE_CHECKING:
    from balancer.audit.spans import Tracer
    from providers.http.transport import HttpTransport

SUMMARIZE_REFUSALS_EVERY = 5.0
_FOLLOW_EVERY = 0.4
_SILENCE_IS_AN_OUTAGE = 3.0
_CLOSING_TIMEOUT = 3.0
_SMALLEST_CLOCK_STEP = 2.0

log = structlog.get_logger(__name__)


class Gateway:
    """One process's configuration, pools, cache and ledger. Use it as `async with Gateway() as gateway`."""

    config: Config
    clients: Clients
    ranking: Ranking
    _screens: Screens

    def __init__(
        self,
        transport: "HttpTransport | None" = None,
        clock: Callable[[], float] = time.time,
        rng: random.Random | None = None,
        *,
        sets_gauges: bool = True,
    ) -> None:
        """A gateway that its process outlives must set no gauges: `/metrics` would go on showing their last values."""
        self._sets_gauges = sets_gauges
        rng = rng or random.Random()
        self.database = DatabaseThread("state")
        self.redis = SharedRedis(settings.BOWEN_REDIS_URL)
        self.runtime = Runtime(clock, rng, Ledger(self.database, clock), RateLimiter(self.redis), transport)
        self.pools = Pools(self.runtime.ledger.used, self.runtime.rates.wait, rng)
        self.cache = Cache(self.redis, clock)
        self.single_flight: SingleFlight[Any] = SingleFlight()
        self.audit = AuditWriter(settings.BOWEN_HOME / "spool")
        self.people = KnownTokens(self.database, clock)
        self.refusals = RefusalCounter()
        self.early_refusals = EarlyRefusals()
        self.tracer: Tracer | None = None
        self.recordings = RecordingStore()
        self.crawls = CrawlStore()
        self.default_recording: str = settings.BOWEN_RECORDING
        self.replay_file = load_replay_file(settings.BOWEN_REPLAY) if settings.BOWEN_REPLAY else None
        self.started_at = self._followed_at = clock()
        self.calls = CallsInFlight()
        self.draining = self._had_failures = False
        self._clock_offset = -math.inf  # from the event loop's clock, which never steps
        self._revisions: dict[str, int] = {}
        self._loops: list[asyncio.Task[None]] = []
        self._worker_gauges = WorkerGauges()
        self._published: set[str] = set()
        self._next_follow = asyncio.Event()

    async def __aenter__(self) -> Self:
        await self.follow()
        await self.runtime.ledger.save()
        await self.audit.connect()
        try:
            self.tracer = open_tracer()
        except TracingUnavailable as error:
            log.warning(str(error))
        await self._publish()
        self._loops = [
            asyncio.create_task(_repeat(work, seconds))
            for work, seconds in (
                (self.follow, _FOLLOW_EVERY),
                (self.runtime.ledger.save, 2.0),
                (self.audit.replay_spool, 1.0),
                (self._store_refusals, SUMMARIZE_REFUSALS_EVERY),
                (self._store_refused_access, 5.0),
                (self._publish, 1.0),
                (self.cache.expire, 1.0),
                (MachineWatch(settings.BOWEN_HOME).check, 2.0),
                *([(self.redis.ping, 0.25)] if self.redis.configured else []),
            )
        ]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._loops:
            task.cancel()
        await asyncio.gather(*self._loops, return_exceptions=True)
        # Cancel background calls, such as breaker probes. Their cost is already reserved.
        for task in self.runtime.tasks:
            task.cancel()
        await asyncio.gather(*self.runtime.tasks, return_exceptions=True)
        self.runtime.rates.close()
        await self._store_refusals()
        await self.audit.close()
        try:
            async with asyncio.timeout(_CLOSING_TIMEOUT):
                await self._store_health()
                await self.runtime.ledger.save(closing=True)
                await self._store_refused_access()
        except (Error, TimeoutError):
            log.warning("The database is unavailable, so the last seconds of usage were not stored")
        if self.runtime.transport:
            await self.runtime.transport.close()
        await self.redis.close()
        await self.database.close(1.0)
        await self.recordings.close()
        await self.crawls.close()
        self.cache.close()
        if self.tracer:
            await close_tracer(self.tracer)

    @property
    def in_flight(self) -> int:
        return self.calls.searches.used + self.calls.readings.used

    def refusal(self) -> SearchError | None:
        """The error to refuse calls with while the audit is broken or this process is at capacity. Otherwise None."""
        return self.audit.refusal() if self.audit.broken else self.calls.refusal()

    def count_refusal(self, error: SearchError) -> None:
        """Interfaces pass each error that they send, so that the dashboard has those that the audit lacks."""
        self.early_refusals.note(error, self.runtime.clock())
        error.with_traceback(None)  # its frames refer back to it, and would wait for the garbage collector

    def screen_of(self, client: ClientConfig) -> Screen:
        """The global policy combined with the client's own policies."""
        return self._screens(client.policies)

    def degraded(self) -> list[str]:
        silent = self.runtime.clock() - self._followed_at > _SILENCE_IS_AN_OUTAGE
        unavailable = {
            "database": self.audit.spooling or silent,
            "redis": self.redis.configured and not self.redis.up,
            "audit": bool(self.audit.broken),
        }
        return [part for part, is_unavailable in unavailable.items() if is_unavailable]

    async def follow(self) -> None:
        """Loads changes that any process has saved to the database, and saves this process's breakers and cooldowns."""
        self._follow_the_clock()
        followed, self._next_follow = self._next_follow, asyncio.Event()
        try:
            self._apply(await self.database.run(read_changes, self._revisions))
        finally:
            followed.set()
        self._followed_at = self.runtime.clock()
        await self._store_health()

    async def catch_up(self) -> None:
        """Waits briefly for the next reload, so that this process sees changes that were just saved."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._next_follow.wait(), _SILENCE_IS_AN_OUTAGE / 2)

    def _follow_the_clock(self) -> None:
        before, self._clock_offset = self._clock_offset, self.runtime.clock() - asyncio.get_running_loop().time()
        if (step := before - self._clock_offset) > _SMALLEST_CLOCK_STEP:
            log.warning("The clock was set back", seconds=round(step))
            self.pools.bring_forward(step)

    def _apply(self, changes: Changes) -> None:
        if changes.clients:
            self.clients = changes.clients
            self.people.configure(changes.clients)
        if changes.people is None or changes.people:
            self.people.forget(changes.people)
        if changes.config:
            self.config = changes.config
            self.pools.configure(changes.config)
            self.cache.configure(changes.config)
            self._configure_ranking(changes.config.ranking)
        if changes.config or changes.clients:
            self._screens = screens(self.config.policy, self.config.stored_keys, self.clients.by_token_hash)
        if changes.health is not None:
            self.pools.adopt(changes.health)
        if changes.cache_generation is not None:
            self.cache.begin_generation(changes.cache_generation)
        self._revisions = changes.revisions
        if changes.config or changes.clients or changes.failures or self._had_failures:
            self._report_problems(changes)

    def _report_problems(self, changes: Changes) -> None:
        self._had_failures = bool(changes.failures)
        unpriced = ruled_out(self.config, self.clients)
        faults.report_if(bool(unpriced), faults.Kind.NO_PRICE, ", ".join(unpriced))
        problems = [*self.config.problems, *self.clients.problems]
        problems += [
            f"Changes to {topic} are not in use ({type(error).__name__})." for topic, error in changes.failures.items()
        ]
        faults.report_if(bool(problems), faults.Kind.ROWS_NOT_LOADED, " ".join(problems))

    def _configure_ranking(self, config: RankerConfig) -> None:
        self.ranking = Ranking(config, lambda call: self.runtime.open_transport().send(call, secret=config.key))
        self.ranking.warm_up()

    async def _store_health(self) -> None:
        if unsaved := set(self.pools.unsaved):
            self.pools.unsaved.clear()
            try:
                await self.database.run(store_health, {health.subject: health.stored() for health in unsaved})
            except BaseException:
                self.pools.unsaved |= unsaved
                raise

    async def _store_refusals(self) -> None:
        for row in self.refusals.take_summaries(self.runtime.clock()):
            self.audit.write(row)

    async def _store_refused_access(self) -> None:
        if refused_access.any_waiting():
            await self.database.run(refused_access.store)

    async def _publish(self) -> None:
        if not self._sets_gauges:
            return
        now, degraded = self.runtime.clock(), self.degraded()
        keyed = {name: pool for name, pool in self.pools.by_name.items() if pool.config.adapter.role == "vendor"}
        for name in self._published | keyed.keys():
            pool = keyed.get(name)
            metrics.ACTIVE_KEYS.labels(name).set(pool.active_keys(now) if pool and pool.config.enabled else 0)
        self._published = set(keyed)
        for part in ("database", "redis", "audit"):
            metrics.DEGRADED.labels(part).set(part in degraded)
        metrics.CACHE_BYTES.set(self.cache.bytes)
        metrics.IN_FLIGHT.labels("search").set(self.calls.searches.used)
        metrics.IN_FLIGHT.labels("reading").set(self.calls.readings.used)
        self._worker_gauges.publish()
        lasting = {fault.kind for fault in faults.current()}
        for kind in faults.Kind:
            metrics.FAULT.labels(kind).set(kind in lasting)


async def _repeat(work: Callable[[], Awaitable[None]], seconds: float) -> None:
    failing, task = False, asyncio.current_task()
    # On Python 3.11, the Redis client can swallow a cancellation that coincides with a reply. `cancelling()` sees it.
    while task and not task.cancelling():
        await asyncio.sleep(seconds)
        try:
            await work()
        except Exception as error:
            if not failing:
                cause = type(error).__name__ if isinstance(error, Error) else repr(error)
                log.warning("A background task failed, and will be tried again", failed=work.__qualname__, cause=cause)
            failing = True
        else:
            failing = False

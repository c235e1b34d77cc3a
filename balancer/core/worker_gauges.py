"""Publishes the worker pools' statistics and the page reader's memory use as metrics."""

from collections import Counter

from balancer.core import metrics
from pagetext.workers.pool import POOLS
from providers.direct.capacity import reading_stats


class WorkerGauges:
    def __init__(self) -> None:
        self._kills_counted = Counter(
            {(pool.name, cause): count for pool in POOLS for cause, count in pool.stats().kills.items()}
        )

    def publish(self) -> None:
        metrics.READING_BYTES.set(reading_stats().body_bytes)
        for pool in POOLS:
            name, stats = pool.name, pool.stats()
            metrics.WORKERS.labels(name).set(stats.workers)
            metrics.WORKER_JOBS.labels(name, "running").set(stats.running_jobs)
            metrics.WORKER_JOBS.labels(name, "queued").set(stats.queued_jobs)
            metrics.WORKER_QUEUE_BYTES.labels(name).set(stats.queued_bytes)
            for cause, count in stats.kills.items():
                metrics.WORKER_KILLS.labels(name, cause).inc(max(0, count - self._kills_counted[name, cause]))
                self._kills_counted[name, cause] = count

"""Bowen's own metrics. Their names are public."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.multiprocess import MultiProcessCollector

SEARCHES = Counter("bowen_search_total", "Searches and reading calls, by provider; none if it failed", ["provider"])
DURATION = Histogram(
    "bowen_search_duration_seconds",
    "Time from a search's arrival to its reply",
    buckets=(0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 60, 120),
)
ERRORS = Counter("bowen_search_errors_total", "Searches that ended in an error, by its code as the reason", ["reason"])
CACHE_HITS = Counter("bowen_cache_hits_total", "Searches served from a process's own cache")
CACHE_HITS_L2 = Counter("bowen_cache_hits_l2_total", "Searches served from Redis")
CACHE_MISSES = Counter("bowen_cache_misses_total", "Searches that the cache could not serve")
ACTIVE_KEYS = Gauge("bowen_active_keys", "Usable keys, by provider", ["provider"], multiprocess_mode="livemostrecent")
DEGRADED = Gauge(
    "bowen_degraded", "1 while a part is unavailable: database, redis, audit", ["part"], multiprocess_mode="livemax"
)
FAULT = Gauge("bowen_fault", "1 while a fault of this kind lasts", ["kind"], multiprocess_mode="livemax")
WRONG_TOKENS = Counter("bowen_wrong_tokens_total", "Requests with a wrong, expired or revoked token")
LOG_LINES_DROPPED = Counter("bowen_log_lines_dropped_total", "Log lines that standard error did not take")
CACHE_BYTES = Gauge("bowen_cache_bytes", "Memory that the cache holds", multiprocess_mode="livesum")
IN_FLIGHT = Gauge("bowen_calls_in_flight", "Calls by kind: search, reading", ["kind"], multiprocess_mode="livesum")
WORKERS = Gauge("bowen_workers", "Worker processes by pool: text, model", ["pool"], multiprocess_mode="livesum")
WORKER_JOBS = Gauge(
    "bowen_worker_jobs", "Jobs by pool and state: running, queued", ["pool", "state"], multiprocess_mode="livesum"
)
WORKER_QUEUE_BYTES = Gauge(
    "bowen_worker_queue_bytes", "Size of the queued jobs, by pool", ["pool"], multiprocess_mode="livesum"
)
WORKER_KILLS = Counter(
    "bowen_worker_kills_total", "Workers ended, by pool and cause: timeout, memory, crash, cancelled", ["pool", "cause"]
)
READING_BYTES = Gauge("bowen_reading_bytes", "Memory set aside for pages being read", multiprocess_mode="livesum")
SINK_LAG = Gauge(
    "bowen_sink_lag_seconds",
    "Age of the oldest undelivered event, by sink",
    ["sink"],
    multiprocess_mode="livemostrecent",
)
STREAMS = Gauge("bowen_streams", "Open SSE streams", multiprocess_mode="livesum")


def registry() -> CollectorRegistry:
    """This process's metrics or, when there are several workers, the sum of theirs."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return REGISTRY
    summed = CollectorRegistry()
    MultiProcessCollector(summed)  # type: ignore[no-untyped-call]
    return summed


def cache_counts() -> tuple[int, int, int]:
    """First-level hits, second-level hits and misses, over all workers."""
    names = ("bowen_cache_hits_total", "bowen_cache_hits_l2_total", "bowen_cache_misses_total")
    found = {sample.name: sample.value for metric in registry().collect() for sample in metric.samples}
    first, second, misses = (int(found.get(name, 0)) for name in names)
    return first, second, misses

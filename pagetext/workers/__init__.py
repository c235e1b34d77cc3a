"""Worker processes for work that is too slow, too large or too likely to crash for the web process."""

import os

from pagetext.workers.errors import WorkerCrash, WorkerError, WorkerOutOfMemory, WorkerTimeout
from pagetext.workers.pool import PoolStats, WorkerPool

# One for each core, up to three, and one more that is kept for small jobs.
TEXT_WORKERS = WorkerPool(
    "text",
    size=min(os.cpu_count() or 1, 3) + 1,
    memory_bytes=640 * 1024 * 1024,
    # The PDF library would start a thread for each core, and each would reserve 64 MiB of the worker's memory.
    environment={"RAYON_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
)

__all__ = [
    "TEXT_WORKERS",
    "PoolStats",
    "WorkerCrash",
    "WorkerError",
    "WorkerOutOfMemory",
    "WorkerPool",
    "WorkerTimeout",
]

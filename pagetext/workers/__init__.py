"""Worker processes for work that is too slow, too large or too likely to crash for the web process."""

import os

from pagetext.workers.errors import Overloaded, QueueFull, WorkerCrash, WorkerError, WorkerOutOfMemory, WorkerTimeout
from pagetext.workers.pool import PoolStats, WorkerPool
from pagetext.workers.shares import current_client

# One for each core, up to three, and one more that is kept for small jobs.
TEXT_WORKERS = WorkerPool("text", size=min(os.cpu_count() or 1, 3) + 1, memory_bytes=512 * 1024 * 1024)

__all__ = [
    "TEXT_WORKERS",
    "Overloaded",
    "PoolStats",
    "QueueFull",
    "WorkerCrash",
    "WorkerError",
    "WorkerOutOfMemory",
    "WorkerPool",
    "WorkerTimeout",
    "current_client",
]

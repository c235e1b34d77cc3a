"""Worker processes for work that is too slow, too large or too likely to crash for the web process."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from pagetext.workers.pool import WorkerPool
from pagetext.workers.process import WorkerCrash, WorkerError, WorkerOutOfMemory, WorkerTimeout

# One for each core, up to three, and one more that is kept for small jobs.
TEXT_WORKERS = WorkerPool(
    "text",
    size=min(os.cpu_count() or 1, 3) + 1,
    memory_bytes=640 * 1024 * 1024,
    # The PDF library would start a thread for each core, and each would reserve 64 MiB of the worker's memory.
    environment={"RAYON_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
)
MAX_CHARS_ON_THE_LOOP = 8000  # a shorter text is parsed in less time than a worker takes to be sent it

T = TypeVar("T")


async def run_on_text(function: Callable[..., T], *args: Any, timeout: float, chars: int) -> T:
    """Runs the function here if its text is short, and otherwise in a worker."""
    if chars <= MAX_CHARS_ON_THE_LOOP:
        return function(*args)
    return await TEXT_WORKERS.run(function, *args, timeout=timeout, size=chars)


__all__ = [
    "MAX_CHARS_ON_THE_LOOP",
    "TEXT_WORKERS",
    "WorkerCrash",
    "WorkerError",
    "WorkerOutOfMemory",
    "WorkerPool",
    "WorkerTimeout",
    "run_on_text",
]

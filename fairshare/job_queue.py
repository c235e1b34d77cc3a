"""The jobs that wait for a worker, and which of them goes next."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from fairshare.shares import Shares

SMALL_JOB_BYTES = 256 * 1024


@dataclass(eq=False, slots=True)
class Job:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    client: str
    size: int
    deadline: float  # on time.monotonic()
    future: Future[Any] = field(default_factory=Future)

    @property
    def small(self) -> bool:
        return self.size <= SMALL_JOB_BYTES


class JobQueue:
    """A queue in which clients take turns, and each client's small jobs go first. The caller must hold a lock."""

    def __init__(self, name: str, workers: int, max_jobs: int, max_bytes: int) -> None:
        self._all_but_one = max(workers - 1, 1)
        self.jobs = Shares(max_jobs, f"jobs waiting for the {name} workers", retry_after=2)
        self.bytes = Shares(max_bytes, f"bytes waiting for the {name} workers", retry_after=2)
        self._waiting: dict[str, list[Job]] = {}  # the client whose turn is next comes first

    def add(self, job: Job) -> None:
        self.jobs.require(job.client)
        self.bytes.require(job.client, job.size)
        self.jobs.take(job.client, 1)
        self.bytes.take(job.client, job.size)
        self._waiting.setdefault(job.client, []).append(job)

    def discard(self, job: Job) -> None:
        if job in (waiting := self._waiting.get(job.client, [])):
            waiting.remove(job)
            self.jobs.release(job.client, 1)
            self.bytes.release(job.client, job.size)
            if not waiting:
                del self._waiting[job.client]

    def end_turn(self, client: str) -> None:
        if client in self._waiting:
            self._waiting[client] = self._waiting.pop(client)

    def pop(self, running: list[Job]) -> Job | None:
        """The next job that may start. Neither large jobs, nor one client's small ones, may fill every worker."""
        large_may_start = sum(not job.small for job in running) < self._all_but_one
        for client in sorted(self._waiting, key=lambda client: sum(job.client == client for job in running)):
            small_may_start = sum(job.small and job.client == client for job in running) < self._all_but_one
            small = (job for job in self._waiting[client] if job.small and small_may_start)
            # Newest first: in a long queue, the oldest would be killed at its deadline with the work half done.
            large = (job for job in reversed(self._waiting[client]) if not job.small and large_may_start)
            if job := next(small, None) or next(large, None):
                self.discard(job)
                return job
        return None

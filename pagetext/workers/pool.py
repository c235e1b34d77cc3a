"""A pool of worker processes that can be killed. It is run by threads, so any event loop can use it."""

import asyncio
import pickle
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

from fairshare.errors import Overloaded, raise_if_out_of_files
from fairshare.job_queue import Job, JobQueue
from fairshare.shares import current_client
from pagetext.workers.process import WorkerCrash, WorkerOutOfMemory, WorkerProcess, WorkerTimeout

T = TypeVar("T")

# A cancelled or timed-out job is not killed until it has run this long, which is cheaper than starting a new worker.
_GRACE_SECONDS = 1.0
_TOO_SLOW = "the work did not finish in time"
POOLS: "WeakSet[WorkerPool]" = WeakSet()  # all that this process has made, for its metrics


class PoolStats(NamedTuple):
    workers: int
    running_jobs: int
    queued_jobs: int
    queued_bytes: int
    kills: dict[str, int]  # since the start, by cause: timeout, cancelled, memory, crash


@dataclass(eq=False, slots=True)
class _Slot:
    """A thread, and the process that it drives."""

    inbox: SimpleQueue[Job] = field(default_factory=SimpleQueue)
    has_thread: bool = False
    process: WorkerProcess | None = None
    job: Job | None = None
    started: float = 0.0
    killed: bool = False
    timer: threading.Timer | None = None


class _Submitted(Executor):
    """Lets `run_in_executor` wait for a job that is already queued, so that the loop knows a thread is at work."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._job.future


class WorkerPool:
    """Up to `size` processes, each with `memory_bytes` of address space (None for no cap).

    A worker inherits no secrets: `environment` holds any variables that it needs beyond the likes of PATH and HOME.
    """

    def __init__(
        self,
        name: str,
        size: int,
        memory_bytes: int | None,
        idle_seconds: float = 60.0,
        *,
        max_queued_jobs: int = 2000,
        max_queued_bytes: int = 256 * 1024 * 1024,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.size, self.memory_bytes = name, size, memory_bytes
        self._idle_seconds, self._environment = idle_seconds, environment or {}
        self.max_queued_jobs, self.max_queued_bytes = max_queued_jobs, max_queued_bytes
        self._lock = threading.RLock()
        self._queue = JobQueue(name, size, max_queued_jobs, max_queued_bytes)
        self._slots = [_Slot() for _ in range(size)]
        self._kills = dict.fromkeys(("timeout", "cancelled", "memory", "crash"), 0)
        POOLS.add(self)

    async def run(self, function: Callable[..., T], *args: Any, timeout: float, size: int = 0) -> T:
        """Runs a module-level function in a worker, and returns or raises what it does, WorkerError or Overloaded.

        `timeout` includes the wait for a worker and its start. `size` is the job's bytes.
        """
        if timeout <= 0:
            raise WorkerTimeout(_TOO_SLOW)
        job = Job(function, args, current_client.get(), size, time.monotonic() + timeout)
        with self._lock:
            self._queue.add(job)
            self._dispatch()
        try:
            async with asyncio.timeout(timeout) as limit:
                return await asyncio.get_running_loop().run_in_executor(_Submitted(job), function)
        except TimeoutError:
            if limit.expired():
                self._kill_soon(job, "timeout")
                raise WorkerTimeout(_TOO_SLOW) from None
            raise
        except asyncio.CancelledError:
            self._kill_soon(job, "cancelled")
            raise
        finally:
            with self._lock:
                self._queue.discard(job)
            del job  # a traceback holds this frame, and would keep the arguments alive

    def stats(self) -> PoolStats:
        with self._lock:
            workers = sum(slot.process is not None for slot in self._slots)
            queue = self._queue
            return PoolStats(workers, len(self._running()), queue.jobs.used, queue.bytes.used, dict(self._kills))

    def stop_workers(self) -> None:
        """Kills every worker, failing the jobs that are running. The next job starts a new one."""
        with self._lock:
            for slot in self._slots:
                if slot.process:
                    slot.killed = True
                    slot.process.kill()

    def _running(self) -> list[Job]:
        return [slot.job for slot in self._slots if slot.job]

    def _dispatch(self) -> None:
        while len(running := self._running()) < self.size and (job := self._queue.pop(running)):
            if not job.future.set_running_or_notify_cancel():
                continue
            # Small jobs fill the slots from one end and large ones from the other. That lets spare workers go idle and
            # exit, and a small job seldom has to start a worker because a large job took its own or got it killed.
            order = self._slots if job.small else reversed(self._slots)
            slot = next(slot for slot in order if not slot.job)
            if not slot.has_thread:
                try:
                    threading.Thread(target=self._serve, args=(slot,), name=f"bowen-{self.name}", daemon=True).start()
                except RuntimeError:
                    job.future.set_exception(Overloaded("Bowen cannot start another thread"))
                    continue
                slot.has_thread = True
            slot.job, slot.started = job, time.monotonic()
            slot.inbox.put(job)

    def _serve(self, slot: _Slot) -> None:
        while True:
            try:
                self._finish(slot, slot.inbox.get(timeout=self._idle_seconds))
            except Empty:
                with self._lock:
                    if slot.job:
                        continue
                    self._slots[self._slots.index(slot)] = _Slot()
                self._close(slot)
                return

    def _finish(self, slot: _Slot, job: Job) -> None:
        try:
            succeeded, value = self._call(slot, job)
        except Exception as error:
            succeeded, value = False, error.with_traceback(None)
        job.args = ()
        with self._lock:
            if slot.timer:
                slot.timer.cancel()
            slot.job = None
            self._queue.end_turn(job.client)
            self._dispatch()
        if succeeded:
            job.future.set_result(value)
        else:
            job.future.set_exception(value)

    def _call(self, slot: _Slot, job: Job) -> tuple[bool, Any]:
        if (left := job.deadline - time.monotonic()) <= 0:
            raise WorkerTimeout(_TOO_SLOW)
        pickled = pickle.dumps((job.function, job.args))
        process = self._process_of(slot)
        try:
            return process.call(pickled, max(left, _GRACE_SECONDS))
        except (WorkerCrash, WorkerOutOfMemory) as error:
            is_late = time.monotonic() >= job.deadline
            cause = "crash" if isinstance(error, WorkerCrash) else "memory"
            with self._lock:
                slot.process = None
                if not slot.killed:
                    self._kills["timeout" if is_late else cause] += 1
            if is_late:
                raise WorkerTimeout(_TOO_SLOW) from None
            raise
        except Exception:  # discard the worker: the rest of a half-read outcome would be taken for the next job's
            self._close(slot)
            raise

    def _process_of(self, slot: _Slot) -> WorkerProcess:
        if slot.process and (slot.killed or not slot.process.alive):
            self._close(slot)
        if slot.process is None:
            try:
                slot.killed, slot.process = False, WorkerProcess(self.memory_bytes, self._environment)
            except OSError as error:
                raise_if_out_of_files(error)
                raise Overloaded(f"Bowen cannot start a worker process: {error.strerror}") from error
        return slot.process

    def _close(self, slot: _Slot) -> None:
        with self._lock:
            process, slot.process = slot.process, None
        if process:
            process.close()

    def _kill_soon(self, job: Job, cause: str) -> None:
        """Kills the job's worker if the job is still running at the end of its grace."""
        with self._lock:
            for slot in self._slots:
                if slot.job is job:
                    seconds = max(slot.started + _GRACE_SECONDS - time.monotonic(), 0.05)
                    slot.timer = threading.Timer(seconds, self._kill, (slot, job, cause))
                    slot.timer.daemon = True
                    slot.timer.start()

    def _kill(self, slot: _Slot, job: Job, cause: str) -> None:
        with self._lock:
            if slot.job is job and slot.process and not slot.killed:
                slot.killed = True
                self._kills[cause] += 1
                slot.process.kill()

"""The `local` ranker: has a worker process load the models, and sends it the pairs to score."""

import asyncio
import math
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import structlog

from balancer.ranking.local import files
from fairshare.errors import Overloaded
from pagetext.characters import printable
from pagetext.ranking.model import jobs
from pagetext.ranking.reranker import RankerError, Scores
from pagetext.workers import WorkerError, WorkerPool

log = structlog.get_logger(__name__)

# No memory cap, since ONNX Runtime reserves far more address space than it uses. The long idle time keeps the model
# loaded.
MODEL_WORKER = WorkerPool(
    "model",
    size=1,
    memory_bytes=None,
    idle_seconds=30 * 24 * 3600,
    max_queued_jobs=200,
    max_queued_bytes=16 << 20,
    # By default, ONNX Runtime sends telemetry and NumPy starts a thread for each core.
    environment={"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
)
_LOAD_SECONDS = 300
_RETRY_SECONDS = 60
_STUCK_SECONDS = 30  # how long after a job's deadline its worker is killed
_POLL_SECONDS = 0.02
_MAX_QUERY_CHARS = 500


class LocalReranker:
    def __init__(self, model: str) -> None:
        self._model = model
        self._lock = threading.Lock()
        self._loading = self._loaded = False
        self._failure, self._retry_at = "", 0.0

    def warm_up(self) -> None:
        """Starts loading the model in a background thread, so that no call's timeout can cancel a download."""
        with self._lock:
            if self._loaded or self._loading or time.monotonic() < self._retry_at:
                return
            self._loading = True
        threading.Thread(target=self._load, name="bowen-model-load", daemon=True).start()

    async def ready(self, seconds: float) -> None:
        """Waits up to `seconds` for the model. Raises RankerError if it failed to load or is still loading."""
        self.warm_up()
        for _ in range(math.ceil(seconds / _POLL_SECONDS)):
            if not self._loading:
                break
            await asyncio.sleep(_POLL_SECONDS)
        if not self._loaded:
            raise RankerError("the model is still loading" if self._loading else self._failure)

    async def score(self, query: str, texts: Sequence[str], seconds: float) -> Scores:
        deadline = time.monotonic() + seconds
        await self.ready(seconds / 2)
        pairs = printable(query[:_MAX_QUERY_CHARS]), [printable(text) for text in texts]
        job = asyncio.create_task(self._run(*pairs, deadline))
        job.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(job)  # the pool kills a worker whose job is cancelled

    async def _run(self, query: str, texts: Sequence[str], deadline: float) -> Scores:
        timeout, size = deadline - time.monotonic() + _STUCK_SECONDS, sum(map(len, texts))
        try:
            return await MODEL_WORKER.run(jobs.score, self._model, query, texts, deadline, timeout=timeout, size=size)
        except jobs.NotLoaded:
            self._loaded = False
            self.warm_up()
            raise
        except (WorkerError, Overloaded) as error:
            raise RankerError(str(error)) from None

    def _load(self) -> None:
        try:
            folders = [files.on_disk(name) or _download(name) for name in files.names(self._model)]
            asyncio.run(MODEL_WORKER.run(jobs.load, self._model, folders, timeout=_LOAD_SECONDS))
            self._loaded = True
        except Exception as error:
            known = isinstance(error, RankerError | WorkerError | Overloaded)
            self._failure = str(error) if known else f"the model could not be loaded ({type(error).__name__})"
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            log.warning("The local ranker is not in use", cause=self._failure)
        finally:
            self._loading = False


def _download(name: str) -> Path:
    from balancer.ranking.local.download import download

    return download(name)


@lru_cache(maxsize=1)
def local_reranker(model: str) -> LocalReranker:
    """Returns the process's shared reranker, so that changing other settings does not reload the model."""
    return LocalReranker(model)

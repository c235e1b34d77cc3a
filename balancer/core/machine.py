"""Watches the machine: a full disk, a stalled log, running out of file descriptors, and the worker processes."""

import asyncio
import shutil
from collections import Counter
from pathlib import Path

from django.utils.translation import gettext_noop

from balancer.core import faults, metrics
from balancer.core.faults import Kind
from balancer.core.log_writer import STDERR, LogWriter
from pagetext.workers.pool import POOLS
from providers.direct.capacity import reading_stats

_MIN_FREE_BYTES = 1024 * 1024  # writes start to fail a little before the free space reaches zero
SPACE_LEFT = gettext_noop("%(size)s KiB free")
LINES_DROPPED = gettext_noop("%(count)s lines dropped")

_OUT_OF_FILES_LASTS = 30.0


def report_out_of_files() -> None:
    faults.report(Kind.OUT_OF_FILES, lasts=_OUT_OF_FILES_LASTS)


class MachineWatch:
    def __init__(self, data_folder: Path, log: LogWriter = STDERR) -> None:
        self._data_folder, self._log = data_folder, log
        self._lines_counted = log.dropped

    async def check(self) -> None:
        self._check_log()
        free = (await asyncio.to_thread(shutil.disk_usage, self._data_folder)).free
        faults.report_if(free < _MIN_FREE_BYTES, Kind.DISK_FULL, SPACE_LEFT % {"size": f"{free // 1024:,}"})

    def _check_log(self) -> None:
        dropped = self._log.dropped
        metrics.LOG_LINES_DROPPED.inc(dropped - self._lines_counted)
        self._lines_counted = dropped
        faults.report_if(self._log.stalled, Kind.LOG_STALLED, LINES_DROPPED % {"count": f"{dropped:,}"})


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

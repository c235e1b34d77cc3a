"""The memory of a server and every process that it started."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

_SAMPLE_SECONDS = 0.2


def total_megabytes(pid: int) -> float:
    """The sum of proportional set sizes, which counts a shared page once. Outside Linux, of resident sizes."""
    server, total = psutil.Process(pid), 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            info = process.memory_full_info()
            total += getattr(info, "pss", info.rss)
    return total / 2**20


@dataclass
class MemoryUse:
    samples: list[float]  # in megabytes; the first is from before the load

    @property
    def growth(self) -> float:
        return max(self.samples) - self.samples[0]


@contextmanager
def watch_memory(pid: int) -> Iterator[MemoryUse]:
    """Samples `total_megabytes` five times a second while the block runs."""
    use, stop = MemoryUse([total_megabytes(pid)]), threading.Event()

    def sample() -> None:
        while not stop.wait(_SAMPLE_SECONDS):
            use.samples.append(total_megabytes(pid))

    thread = threading.Thread(target=sample, daemon=True)
    thread.start()
    try:
        yield use
    finally:
        stop.set()
        thread.join()

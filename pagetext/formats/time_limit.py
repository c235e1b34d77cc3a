"""Interrupts a parser that runs too long, so that a simpler one can take over."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Overrun(BaseException):
    """The time limit was reached. A BaseException, so the interrupted library's `except Exception` cannot catch it."""

    def __init__(self, by_the_clock: bool) -> None:
        self.by_the_clock = by_the_clock


@contextmanager
def time_limit(cpu_seconds: float, seconds: float) -> Iterator[None]:
    """Raises Overrun in the block after `cpu_seconds` of CPU time, or `seconds` of wall-clock time.

    It does nothing on Windows or outside the main thread, where only the job's deadline applies.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(number: int, _: object) -> None:
        raise Overrun(by_the_clock=number == signal.SIGALRM)

    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGPROF, signal.SIGALRM)}
    try:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds, 0.001), 3600))
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in handlers.items():
            signal.signal(number, handler)

"""Starts a child as a copy of this process, so that the two share the memory of all that is loaded.

Forking the scheduler saves 31 MB of an idle node's memory, about a fifth.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from socket import socket

from django.db import connections

from balancer.core.log_writer import STDERR


class Forked:
    """A forked child process, with the methods of `subprocess.Popen` that `Child` uses."""

    def __init__(self, run: Callable[[], None], stop: Callable[[], None], sockets: Sequence[socket]) -> None:
        """Forks a child that closes `sockets` and calls `run`. The child calls `stop` if the parent exits."""
        connections.close_all()
        STDERR.wait_until_written()
        gc.freeze()  # garbage collection writes to every object, which would force copies of the shared memory pages
        self._process = multiprocessing.get_context("fork").Process(
            target=_in_the_child, args=(run, stop, sockets), daemon=True
        )
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> None:
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("bowen", timeout or 0)

    def communicate(self) -> None:
        self.wait()


def can_fork() -> bool:
    """Whether forking is safe. Other threads' locks stay held in the child, and macOS's system libraries break."""
    return sys.platform == "linux" and {each.name for each in threading.enumerate()} <= {"MainThread", "bowen-log"}


def _in_the_child(run: Callable[[], None], stop: Callable[[], None], sockets: Sequence[socket]) -> None:
    def watch_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        stop()

    STDERR.reset()
    os.setsid()  # Ctrl-C reaches only the parent, which stops its children in order
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for each in sockets:
        each.close()
    threading.Thread(target=watch_parent, name="bowen-parent", daemon=True).start()
    try:
        run()
    finally:
        STDERR.wait_until_written()

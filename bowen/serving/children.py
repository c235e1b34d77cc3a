"""Child processes that are restarted when they die, and that end when their parent does, even by `kill -9`."""

import asyncio
import gc
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from socket import socket

import structlog
from django.conf import settings
from django.db import connections
from prometheus_client.multiprocess import mark_process_dead

from balancer.core.log_writer import STDERR

_MAX_PAUSE = 30.0
_RETRY_PAUSE = 5.0

log = structlog.get_logger(__name__)


class Forked:
    """A copy of this process, with the methods of `subprocess.Popen` that `Child` uses.

    The two share the memory of all that is loaded. Forking the scheduler saves 31 MB of an idle node's, about a fifth.
    """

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


class Child:
    def __init__(
        self, name: str, arguments: Sequence[str], sockets: Sequence[int] = (), running: Forked | None = None
    ) -> None:
        self._name, self._arguments, self._sockets = name, arguments, sockets
        self._process: subprocess.Popen[bytes] | Forked = running or self._start()
        self._watching = asyncio.create_task(self._watch())

    def ask_to_stop(self) -> None:
        self._watching.cancel()
        self._process.terminate()

    async def stopped(self, timeout: float) -> None:
        try:
            await asyncio.to_thread(self._process.wait, timeout)
        except subprocess.TimeoutExpired:
            self._process.kill()
            await asyncio.to_thread(self._process.wait)

    def _start(self) -> "subprocess.Popen[bytes]":
        # -P: a folder named `providers` in the working directory must not shadow Bowen's package.
        # Its own session: Ctrl-C reaches only the parent, which stops its children in order.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "bowen", *self._arguments],
            # The child inherits its settings and reads no config file, so a broken file cannot prevent a restart.
            env=os.environ | {"BOWEN_CONFIG": os.devnull, "BOWEN_REDIS_URL": settings.BOWEN_REDIS_URL},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=self._sockets,
            start_new_session=True,
        )

    async def _watch(self) -> None:
        pause = 0.5
        while True:
            started = time.monotonic()
            while self._process.poll() is None:  # noqa: ASYNC110  (Windows' selector loop cannot await a process)
                await asyncio.sleep(0.25)
            self._process.communicate()
            if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # otherwise its last gauge values would be reported for ever
                mark_process_dead(self._process.pid)  # type: ignore[no-untyped-call]
            pause = 0.5 if time.monotonic() - started > _MAX_PAUSE else min(pause * 2, _MAX_PAUSE)
            log.warning(f"The {self._name} ended, and will be started again", code=self._process.poll())
            await asyncio.sleep(pause)
            await self._start_again()

    async def _start_again(self) -> None:
        while True:
            try:
                self._process = self._start()
                return
            except OSError as error:  # no memory or file descriptor just now
                log.warning(f"The {self._name} could not be started", cause=error.strerror)
                await asyncio.sleep(_RETRY_PAUSE)


def when_parent_ends(act: Callable[[], None]) -> None:
    """Calls `act` from a thread when the parent exits, which closes the pipe on this process's standard input."""

    def wait() -> None:
        while os.read(0, 1024):
            pass
        act()

    threading.Thread(target=wait, name="bowen-parent", daemon=True).start()

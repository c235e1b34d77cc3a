"""Child processes that are restarted when they die, and that end when their parent does, even by `kill -9`."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

import structlog
from django.conf import settings
from prometheus_client.multiprocess import mark_process_dead

from bowen.serving.forking import Forked

_MAX_PAUSE = 30.0
_RETRY_PAUSE = 5.0

log = structlog.get_logger(__name__)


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

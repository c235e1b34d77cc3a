"""One worker process, as its parent sees it, and how a job can fail other than by its function raising."""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pagetext.workers import child

# The only variables that a worker inherits. The rest of the environment may hold keys.
_INHERITED = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "XDG_CACHE_HOME"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
    *("SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)


class WorkerError(Exception):
    """A job gave no result. The message is fit to show to a caller."""


class WorkerTimeout(WorkerError):
    """The job did not finish by its deadline."""


class WorkerOutOfMemory(WorkerError):
    """The job reached the worker's memory cap."""


class WorkerCrash(WorkerError):
    """The worker process died during the job."""


class WorkerProcess:
    """Every call but `kill` blocks. On Linux it dies with the thread that started it, which must outlive it."""

    def __init__(self, memory_bytes: int | None, environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", child.__file__],
            env={name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(environment),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._outcomes = self._process.stdin, self._process.stdout
        self._unsent = pickle.dumps((os.getpid(), sys.path, memory_bytes))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, job: bytes, seconds: float) -> tuple[bool, Any]:
        """Returns (True, the result) or (False, the exception). The process ends itself after `seconds`."""
        try:
            self._jobs.write(self._unsent)
            self._unsent = b""
            pickle.dump((seconds, job), self._jobs)
            self._jobs.flush()
            succeeded, value = pickle.load(self._outcomes)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            if self._process.returncode == child.OUT_OF_MEMORY:
                raise WorkerOutOfMemory("the work needs more memory than a worker may use") from None
            raise WorkerCrash("the worker process crashed") from None
        return succeeded, value

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._outcomes.close()
        with suppress(OSError):  # it may hold bytes that can never be sent
            self._jobs.close()

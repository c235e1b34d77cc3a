"""The program that a worker runs: reads pickled jobs from standard input and writes their outcomes.

It is run by path and imports only the standard library, so that it starts quickly.
"""

import ctypes
import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress

OUT_OF_MEMORY = 77  # exit code

_NICENESS = 5
_PIPE_BYTES = 1024 * 1024
_PR_SET_PDEATHSIG = 1


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    jobs, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)  # a library that prints must not corrupt an outcome
    parent, sys.path[:], memory_bytes = pickle.load(jobs)
    _limit(parent, memory_bytes)
    _widen(jobs.fileno())
    gc.set_threshold(20_000)  # a job builds many objects and keeps them to its end, so most collections free nothing
    try:
        while jobs.peek(1):
            seconds, job = pickle.load(jobs)
            # Ends a job that outlives its time or its parent, even in C code that holds the interpreter lock.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            outcomes.write(_run(job))
            outcomes.flush()
            faulthandler.cancel_dump_traceback_later()
            del job
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _limit(parent: int, memory_bytes: int | None) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:  # the parent died before prctl took effect
            sys.exit()
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")  # the kernel's OOM killer picks a worker before the web process
    if sys.platform != "win32":
        import resource

        os.nice(_NICENESS)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory_bytes:
            with suppress(ValueError, OSError):  # macOS refuses, and so does a lower hard limit
                resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def _widen(pipe: int) -> None:
    """Lets most pages into the pipe at once. The usual 64 KiB costs two switches of process for each piece."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the user's pipes may be at their limit
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _run(job: bytes) -> bytes:
    try:
        function, args = pickle.loads(job)
        return pickle.dumps((True, function(*args)))
    except MemoryError:
        raise
    except Exception as error:
        error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        try:
            pickle.loads(outcome := pickle.dumps((False, error)))
        except Exception:  # not every exception can be rebuilt from its pickle
            return pickle.dumps((False, RuntimeError(f"{type(error).__name__}: {error}")))
        return outcome


if __name__ == "__main__":
    main()

"""Writes log lines to standard error from a thread, so that a reader that stalls can never stall a search."""

import os
import threading
from collections.abc import Callable

MAX_LINES = 10_000
MAX_BYTES = 4 * 1024 * 1024

_BATCH_DELAY = 0.02  # every search logs a line, so lines are batched for this long into one write


class LogWriter:
    """A buffered, non-blocking log stream. Lines that do not fit or cannot be written are dropped and counted."""

    def __init__(self, descriptor: int = 2) -> None:
        self.dropped = 0  # since the start
        self.on_recovery: Callable[[int], None] = lambda _: None  # told how many lines were dropped in a stall
        self._descriptor = descriptor
        self.reset()

    def reset(self) -> None:
        """Discards the buffer and the thread's state. Needed after a fork, as the child does not inherit the thread."""
        self._changed = threading.Condition()
        self._hurry = threading.Event()
        self._lines: list[bytes] = []
        self._held_lines = self._held_bytes = 0  # queued, plus those being written
        self._dropped_in_stall = 0
        self._thread: threading.Thread | None = None

    @property
    def stalled(self) -> bool:
        """Whether a line was dropped since the last write that succeeded."""
        return self._dropped_in_stall > 0

    def write(self, text: str) -> None:
        line = text.encode(errors="backslashreplace")
        with self._changed:
            if self._held_lines >= MAX_LINES or self._held_bytes + len(line) > MAX_BYTES:
                self._count_dropped(1)
                return
            self._lines.append(line)
            self._held_lines += 1
            self._held_bytes += len(line)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="bowen-log", daemon=True)
                self._thread.start()
            if len(self._lines) == 1:
                self._changed.notify_all()

    def wait_until_written(self, timeout: float = 1.0) -> bool:
        self._hurry.set()
        with self._changed:
            return self._changed.wait_for(lambda: not self._held_lines, timeout)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
                lines, self._lines = self._lines, []
            data = b"".join(lines)
            unwritten = self._write_out(data)
            with self._changed:
                self._held_lines -= len(lines)
                self._held_bytes -= len(data)
                if unwritten:
                    self._count_dropped(unwritten.count(b"\n"))
                elif missed := self._dropped_in_stall:
                    self._dropped_in_stall = 0
                    self.on_recovery(missed)  # the callback may log, since the lock is re-entrant
                self._changed.notify_all()
            self._hurry.wait(_BATCH_DELAY)
            self._hurry.clear()

    def _write_out(self, data: bytes) -> bytes:
        """Writes the data, and returns the part that could not be written.

        It bypasses sys.stderr, because a blocked write would still hold that stream's lock at exit.
        """
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError:
            return data
        return b""

    def _count_dropped(self, count: int) -> None:
        self.dropped += count
        self._dropped_in_stall += count


STDERR = LogWriter()

"""Celery's beat, on the monotonic clock. Its own scheduler sends nothing for as long as the clock was set back."""

import time
from typing import Any

from celery.beat import Scheduler

_LONGEST_FIRST_WAIT = 300.0  # so that an hourly task also runs in a process that never lasts an hour


class MonotonicScheduler(Scheduler):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._next_runs: dict[str, float] = {}

    def tick(self) -> float:
        """Sends the tasks that are due, and returns the seconds until the next one."""
        for name, entry in self.schedule.items():
            now, every = time.monotonic(), float(entry.schedule.seconds)
            if self._next_runs.setdefault(name, now + min(every, _LONGEST_FIRST_WAIT)) <= now:
                self._next_runs[name] = now + every
                self.apply_entry(entry, producer=self.producer)
        return max(0.0, min(self._next_runs.values()) - time.monotonic())

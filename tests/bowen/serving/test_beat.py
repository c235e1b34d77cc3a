import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from celery.beat import Scheduler

from bowen.serving import scheduler
from bowen.serving.celery import app


class Over(Exception):
    pass


@pytest.fixture
def run_beat(monkeypatch):
    """Runs the beat on a fake clock, and counts the tasks that it sends after the clock has stepped."""
    app.loader.import_default_modules()  # as the worker does before the beat starts

    def run_beat(seconds, step=timedelta()):
        start, elapsed, sent = datetime.now(UTC), [0.0], Counter()

        def sleep(more):
            elapsed[0] += more + 0.001
            if elapsed[0] > seconds:
                raise Over

        def wall_clock():
            elapsed[0] += 0.0001  # so that a scheduler that polls the clock gets on
            return start + timedelta(seconds=elapsed[0]) + step * (elapsed[0] > 1)

        with monkeypatch.context() as patch, suppress(Over):
            patch.setattr(time, "sleep", sleep)
            patch.setattr(time, "monotonic", lambda: elapsed[0])
            patch.setattr(app, "now", wall_clock)
            patch.setattr(Scheduler, "producer", None)
            patch.setattr(Scheduler, "apply_entry", lambda _, entry, producer: sent.update([entry.task]))
            patch.setattr(scheduler, "stop_this_process", lambda: None)
            scheduler._beat()
        return sent

    return run_beat


@pytest.mark.parametrize("hours", [0, -1, 1])
def test_tasks_keep_their_pace_when_the_clock_steps(run_beat, hours):
    assert run_beat(65, timedelta(hours=hours))["bowen.seal"] == 6


def test_the_hourly_task_runs_in_a_process_that_lasts_ten_minutes(run_beat):
    assert run_beat(600)["bowen.tidy"] == 1

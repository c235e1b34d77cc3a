"""Celery's beat and its worker, each alone or both in one process."""

import os
import signal
import threading

_SCHEDULER = "bowen.serving.celery:MonotonicScheduler"


def run_beat() -> None:
    from bowen.serving.celery import app

    app.Beat(quiet=True, scheduler=_SCHEDULER, redirect_stdouts=False).run()


def run_worker(*, with_beat: bool) -> None:
    from bowen.serving.celery import app

    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    worker = app.Worker(quiet=True, pool="threads", concurrency=3, redirect_stdouts=False, **alone)
    if with_beat:
        threading.Thread(target=_beat, name="bowen-beat", daemon=True).start()
    worker.start()


def stop_this_process() -> None:
    os.kill(os.getpid(), signal.SIGTERM)


def _beat() -> None:
    from celery.beat import Service

    from bowen.serving.celery import app

    try:
        Service(app, scheduler_cls=_SCHEDULER).start()
    finally:
        stop_this_process()  # so that the beat and the worker are restarted together

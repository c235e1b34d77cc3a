"""Registers the scheduled jobs as Celery tasks, and schedules them. The beat and the worker import it as they start."""

from collections.abc import Callable

from celery.signals import worker_shutting_down

from balancer.backoffice import rollups
from balancer.backoffice.compare import job as comparisons
from balancer.backoffice.jobs import alerts, checks, cleanup, forecast, renewals
from balancer.backoffice.sealing import chain
from balancer.backoffice.sealing.verify import verify_if_due
from balancer.backoffice.sinks import delivery
from bowen.serving.celery import app


def _schedule(name: str, job: Callable[[], None], *, every: int) -> None:
    """Runs the job `every` so many seconds. It works out what is due, so a repeated or missed run does no harm."""
    app.add_periodic_task(every, app.task(job, name=name).s(), name=name, expires=every * 2)


def _seal() -> None:
    chain.seal(seconds=8)  # stop before the next run starts, or a backlog would occupy every worker thread


def _interrupt_comparison(**_: object) -> None:
    comparisons.SHUTTING_DOWN.set()


_schedule("bowen.check_keys", checks.check_due_keys, every=5)
_schedule("bowen.compare", comparisons.run_waiting, every=3)
_schedule("bowen.send_alerts", alerts.send_alerts, every=3)
_schedule("bowen.forecast_credit", forecast.warn_of_shortfalls, every=600)
_schedule("bowen.renew_sign_ins", renewals.renew_sign_ins, every=15)
_schedule("bowen.roll_up", rollups.roll_up, every=60)
_schedule("bowen.seal", _seal, every=10)
_schedule("bowen.send_events", delivery.send_events, every=3)
_schedule("bowen.tidy", cleanup.clean_up, every=3600)
_schedule("bowen.verify", verify_if_due, every=3600)
worker_shutting_down.connect(_interrupt_comparison)

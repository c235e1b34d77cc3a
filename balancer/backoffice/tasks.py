"""Registers the scheduled jobs as Celery tasks."""

from celery import shared_task
from celery.signals import worker_shutting_down

from balancer.backoffice import rollups
from balancer.backoffice.compare import job as comparisons
from balancer.backoffice.jobs import alerts, checks, cleanup, forecast, renewals
from balancer.backoffice.sealing import chain
from balancer.backoffice.sealing.verify import verify_if_due
from balancer.backoffice.sinks import delivery

check_keys = shared_task(name="bowen.check_keys")(checks.check_due_keys)
compare = shared_task(name="bowen.compare")(comparisons.run_waiting)
send_alerts = shared_task(name="bowen.send_alerts")(alerts.send_alerts)
forecast_credit = shared_task(name="bowen.forecast_credit")(forecast.warn_of_shortfalls)
roll_up = shared_task(name="bowen.roll_up")(rollups.roll_up)
send_events = shared_task(name="bowen.send_events")(delivery.send_events)
renew_sign_ins = shared_task(name="bowen.renew_sign_ins")(renewals.renew_sign_ins)
tidy = shared_task(name="bowen.tidy")(cleanup.clean_up)
verify = shared_task(name="bowen.verify")(verify_if_due)


def _seal() -> None:
    chain.seal(seconds=8)  # stop before the next run starts, or a backlog would occupy every worker thread


seal = shared_task(name="bowen.seal")(_seal)


def _interrupt_comparison(**_: object) -> None:
    comparisons.SHUTTING_DOWN.set()


worker_shutting_down.connect(_interrupt_comparison)

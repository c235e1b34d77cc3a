"""Deletes old usage rows, alerts, refusals, sessions, tokens and crawl jobs, and audit rows past their retention."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from balancer.backoffice.erase import apply_retention
from balancer.backoffice.history import acting_as, record_event
from balancer.backoffice.jobs.isolation import isolated
from balancer.backoffice.jobs.timing import claim_run
from balancer.backoffice.rollups import give_way
from balancer.backoffice.sealing.chain import ROWS_A_SEAL
from balancer.backoffice.sealing.receipts import delete_with_receipt
from balancer.backoffice.sealing.sources import REFUSALS
from balancer.crawls import rows as crawl_jobs
from balancer.models import Alert, AuditSettings, Heartbeat, Hold, RefusedAccess, RollUp, Seal, SearchLog, Sink, Usage
from balancer.people.tokens import delete_expired

_RUN_REMEMBERED = timedelta(days=7)
_HOLD_REMEMBERED = timedelta(days=32)  # a lapsed hold may yet be settled by its process, or by its spool
_ALERT_REMEMBERED = timedelta(days=90)
_REFUSAL_REMEMBERED = timedelta(days=30)
_HOUR_REMEMBERED = timedelta(days=7)  # for hourly roll-ups; daily ones are kept for ever
_RETENTION = "retention"
_RETENTION_OVERDUE = timedelta(hours=2)  # the scheduler applies it each hour


def clean_up() -> None:
    now = timezone.now()
    Usage.objects.filter(scope__startswith="run:", updated_at__lt=now - _RUN_REMEMBERED).delete()
    Hold.objects.filter(lapsed=True, renewed_at__lt=(now - _HOLD_REMEMBERED).timestamp()).delete()
    Alert.objects.filter(created_at__lt=now - _ALERT_REMEMBERED).delete()
    RollUp.objects.filter(grain=RollUp.Grain.HOUR, start__lt=now - _HOUR_REMEMBERED).delete()
    crawl_jobs.delete_expired(now.timestamp())
    refusals = RefusedAccess.objects.filter(created_at__lt=now - _REFUSAL_REMEMBERED)
    with isolated("deleting old refusals"):
        while refusals.exists() and delete_with_receipt(REFUSALS, refusals[:ROWS_A_SEAL], Seal.Reason.RETENTION):
            give_way()
    with isolated("deleting expired sessions"):
        call_command("clearsessions")
    with isolated("deleting expired tokens"), acting_as("scheduler"):
        delete_expired()
    if days := AuditSettings.load().retention_days:
        Heartbeat.objects.update_or_create(job=_RETENTION, defaults={"at": now})
        _apply_retention(days)


def apply_overdue_retention() -> None:
    """Applies the retention if no scheduler has lately, as on an install that runs only `bowen stdio`."""
    # Only a scheduler sends to sinks, and rows that were deleted here would never reach them.
    if not (days := AuditSettings.load().retention_days) or Sink.objects.filter(enabled=True).exists():
        return
    if claim_run(_RETENTION, every=_RETENTION_OVERDUE):
        _apply_retention(days)


def _apply_retention(days: int) -> None:
    # More rows expire while the job runs, so the before and after counts use a cutoff one day later.
    oldest = SearchLog.objects.filter(created_at__lt=timezone.now() - timedelta(days=days - 1))
    before = oldest.count()
    try:
        apply_retention()
    finally:  # rows deleted before an interruption are recorded too
        if (deleted := before - oldest.count()) > 0:
            with acting_as("scheduler"):
                record_event("retention", SearchLog, rows=deleted, retention_days=days)

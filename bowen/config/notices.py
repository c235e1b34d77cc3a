"""Tells operators what an import did not do, or will do late: as faults, and as alerts."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from balancer.core.faults import Kind
from balancer.models import Alert, AuditSettings, SearchLog
from balancer.storage import problems
from balancer.storage.file_faults import store_file_fault

RETENTION_DELAY = timedelta(days=1)

_SUBJECT = "settings file"


@transaction.atomic
def report_refusal(message: str) -> None:
    if store_file_fault(Kind.FILE_REFUSED, message):
        Alert.objects.create(event=Alert.Event.FILE_REFUSED, subject=_SUBJECT, detail=message)


def report_import(mistakes: list[str]) -> None:
    """Ends the fault of a refused file, and starts or ends that of the mistakes which were let through."""
    store_file_fault(Kind.FILE_REFUSED, "")
    store_file_fault(Kind.FILE_MISTAKES, " ".join(mistakes))


def report_kept_guards(names: list[str]) -> str:
    detail = problems.GUARDS_KEPT % {"names": ", ".join(names)}
    Alert.objects.create(event=Alert.Event.GUARD_KEPT, subject=_SUBJECT, detail=detail)
    return detail


def delay_shorter_retention(days_before: int | None) -> list[str]:
    """If the import has shortened the retention, holds off deletion for a day and alerts. Returns the warnings."""
    audit = AuditSettings.load()
    if not (days := audit.retention_days):
        return []
    if not (days < days_before if days_before else SearchLog.objects.exists()):
        return []
    audit.deletes_nothing_until = until = timezone.now() + RETENTION_DELAY
    audit.save()
    detail = problems.RETENTION_CUT % {"days": days, "time": f"{until:%Y-%m-%d %H:%M} UTC"}
    Alert.objects.create(event=Alert.Event.RETENTION_CUT, subject=_SUBJECT, detail=detail)
    return [detail]

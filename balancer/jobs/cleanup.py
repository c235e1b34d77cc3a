"""Deletes old usage rows, alerts and sessions, and audit rows past their retention."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from balancer.audit.erase import apply_retention
from balancer.models import Alert, RollUp, Usage

_RUN_REMEMBERED = timedelta(days=7)
_ALERT_REMEMBERED = timedelta(days=90)
_HOUR_REMEMBERED = timedelta(days=7)  # its day is kept for ever


def tidy() -> None:
    now = timezone.now()
    Usage.objects.filter(scope__startswith="run:", updated_at__lt=now - _RUN_REMEMBERED).delete()
    Alert.objects.filter(created_at__lt=now - _ALERT_REMEMBERED).delete()
    RollUp.objects.filter(grain=RollUp.Grain.HOUR, start__lt=now - _HOUR_REMEMBERED).delete()
    call_command("clearsessions")
    apply_retention()

"""Deletes bookkeeping that has served its purpose."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from balancer.models import Alert, Usage

_RUN_REMEMBERED = timedelta(days=7)
_ALERT_REMEMBERED = timedelta(days=90)


def tidy() -> None:
    now = timezone.now()
    Usage.objects.filter(scope__startswith="run:", updated_at__lt=now - _RUN_REMEMBERED).delete()
    Alert.objects.filter(created_at__lt=now - _ALERT_REMEMBERED).delete()
    call_command("clearsessions")

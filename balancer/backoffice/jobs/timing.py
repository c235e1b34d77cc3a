"""Compares stored times with the clock, which may have been set back since they were stored."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from balancer.models import Heartbeat

_SKEW = timedelta(seconds=30)  # between the clocks of two nodes


def is_due(field: str, *, longest_wait: timedelta) -> Q:
    """Matches rows whose time has come, or is further off than any wait, which shows that the clock was set back."""
    now = timezone.now()
    return Q(**{f"{field}__lte": now}) | Q(**{f"{field}__gt": now + longest_wait + _SKEW})


def is_older(field: str, age: timedelta) -> Q:
    """Matches rows stamped at least `age` ago, or in the future, since their age is then unknown."""
    now = timezone.now()
    return Q(**{f"{field}__lte": now - age}) | Q(**{f"{field}__gt": now + _SKEW})


def is_in_the_future(stamp: datetime) -> bool:
    return stamp > timezone.now() + _SKEW


def claim_run(job: str, *, every: timedelta) -> bool:
    """Whether the job is due. The claim is one write, so it succeeds for only one process."""
    _, is_first = Heartbeat.objects.get_or_create(job=job, defaults={"at": timezone.now()})
    return is_first or bool(Heartbeat.objects.filter(is_older("at", every), job=job).update(at=timezone.now()))

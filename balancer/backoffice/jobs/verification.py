"""Verifies the audit against its seals once a day."""

from datetime import timedelta

from django.utils import timezone

from balancer.backoffice.jobs.timing import is_older
from balancer.backoffice.sealing.verify import verify
from balancer.models import Chain, Heartbeat

_EVERY = timedelta(days=1)


def verify_if_due() -> None:
    chain = Chain.objects.first()
    # A failure stays on show until a person verifies again: it may rest on a copy of a seal that only they have.
    if chain is None or chain.verification.get("findings"):
        return
    due = Heartbeat.objects.filter(is_older("at", _EVERY), job="verify")
    _, is_first = Heartbeat.objects.get_or_create(job="verify", defaults={"at": timezone.now()})
    if is_first or due.update(at=timezone.now()):  # either succeeds for only one worker
        verify()

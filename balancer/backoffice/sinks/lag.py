"""How far behind each sink is."""

from datetime import timedelta

from django.utils import timezone

from balancer.backoffice.sealing.chain import oldest_unsealed
from balancer.core import metrics
from balancer.models import Seal, Sink, SinkCursor

BEHIND_AFTER = timedelta(minutes=5)

_WAIT_STEP = timedelta(seconds=2)
_MAX_WAIT_STEPS = 15

_published: set[str] = set()


def lag_of(sink: Sink) -> timedelta:
    """For how long its oldest undelivered event has waited. A new sink's backlog counts from when it was added."""
    cursor = SinkCursor.objects.filter(sink=sink).first() or SinkCursor()
    undelivered = Seal.objects.filter(number__gt=cursor.seal).order_by("number")
    oldest = undelivered.values_list("created_at", flat=True).first() or oldest_unsealed()
    if oldest is None:
        return timedelta()
    # The waits between failed tries have passed even if the clock was set back meanwhile.
    return max(timezone.now() - max(oldest, sink.created_at), _waited_through(cursor.failures))


def wait_after(failures: int) -> timedelta:
    """How long a sink is left alone after this many failures in a row."""
    return _WAIT_STEP * min(failures, _MAX_WAIT_STEPS)


def _waited_through(failures: int) -> timedelta:
    growing = sum(map(wait_after, range(min(failures, _MAX_WAIT_STEPS))), timedelta())
    return growing + wait_after(failures) * max(0, failures - _MAX_WAIT_STEPS)


def publish_lags() -> None:
    """Sets the metric from the database, so that it also grows while no scheduler runs."""
    lags = {sink.name: lag_of(sink).total_seconds() for sink in Sink.objects.filter(enabled=True)}
    _published.update(lags)
    for name in _published:
        metrics.SINK_LAG.labels(name).set(lags.get(name, 0))

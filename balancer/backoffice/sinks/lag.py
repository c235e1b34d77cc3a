"""How far behind each sink is."""

from datetime import timedelta

from django.utils import timezone

from balancer.core import metrics
from balancer.models import Seal, Sink, SinkCursor

BEHIND_AFTER = timedelta(minutes=5)

_published: set[str] = set()


def lag_of(sink: Sink) -> timedelta:
    """For how long its oldest undelivered seal has waited. A new sink's backlog counts from when it was added."""
    delivered = SinkCursor.objects.filter(sink=sink).values_list("seal", flat=True).first() or 0
    oldest = Seal.objects.filter(number__gt=delivered).order_by("number").values_list("created_at", flat=True).first()
    return max(timezone.now() - max(oldest, sink.created_at), timedelta()) if oldest else timedelta()


def publish_lags() -> None:
    """Sets the metric from the database, so that it also grows while no scheduler runs."""
    lags = {sink.name: lag_of(sink).total_seconds() for sink in Sink.objects.filter(enabled=True)}
    _published.update(lags)
    for name in _published:
        metrics.SINK_LAG.labels(name).set(lags.get(name, 0))

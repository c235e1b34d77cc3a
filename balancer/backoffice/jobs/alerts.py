"""Sends stored alerts through Apprise: each one once to each channel."""

from datetime import timedelta

import structlog
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from balancer.backoffice.jobs.isolation import isolated
from balancer.backoffice.jobs.timing import is_due
from balancer.models import Alert, AlertChannel

_MAX_TRIES = 8
_ALERTS_A_RUN = 50
_GOOD_NEWS = (Alert.Event.KEY_BACK, Alert.Event.PROVIDER_BACK, Alert.Event.SINK_BACK)

log = structlog.get_logger(__name__)


def send_alerts() -> None:
    due = Q(next_try_at__lte=timezone.now())
    for tries in range(_MAX_TRIES + 1):
        due |= Q(tries=tries) & is_due("next_try_at", longest_wait=_wait_after(tries))
    for alert in Alert.objects.filter(due).order_by("pk")[:_ALERTS_A_RUN]:
        # Scheduling the retry also claims the alert: the conditional update succeeds for only one worker.
        retry_at = timezone.now() + _wait_after(alert.tries + 1)
        if Alert.objects.filter(pk=alert.pk, tries=alert.tries).update(tries=alert.tries + 1, next_try_at=retry_at):
            _send(alert)


def notify(url: str, title: str, body: str, *, good: bool = False) -> bool:
    """Sends one alert, and blocks meanwhile. The text is marked as plain, so that it is not read as markup."""
    import apprise  # large, and many installs send no alert

    sender = apprise.Apprise()
    kind = apprise.NotifyType.SUCCESS if good else apprise.NotifyType.WARNING
    return bool(sender.add(url) and sender.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT))


def _wait_after(tries: int) -> timedelta:
    return timedelta(seconds=15 * 2**tries if tries else 0)


def _send(alert: Alert) -> None:
    channels = {f"BOWEN_ALERT_URLS {number}": url for number, url in enumerate(settings.BOWEN_ALERT_URLS, 1)}
    for channel in AlertChannel.objects.filter(enabled=True):
        with isolated(f"alert channel {channel}"):
            channels[channel.name] = channel.url
    for name in channels.keys() - alert.delivered_to:
        with isolated(f"alert channel {name}"):
            if notify(channels[name], f"Bowen: {alert}", alert.detail or str(alert), good=alert.event in _GOOD_NEWS):
                alert.delivered_to.append(name)
            else:
                log.warning("An alert was not delivered", channel=name, alert=str(alert))
    finished = channels.keys() <= set(alert.delivered_to) or alert.tries + 1 >= _MAX_TRIES
    alert.next_try_at = None
    alert.save(update_fields=["delivered_to", "next_try_at"] if finished else ["delivered_to"])

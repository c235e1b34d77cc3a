"""When each key's credit will run out, at the pace of this month so far."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from balancer.backoffice.jobs.isolation import isolated
from balancer.backoffice.jobs.stored_text import RUNS_OUT
from balancer.limits.periods import month_at
from balancer.models import Alert, KeyCheck, Usage
from balancer.storage.loading import provider_config
from providers.models import ApiKey, Provider

_MIN_SAMPLE = timedelta(days=1)  # an hour's burst says little about a month


class Credit(NamedTuple):
    key: ApiKey
    used: float  # this month, with any keys that share its account
    left: float | None  # None if there is no limit, and no usage endpoint reports a balance
    resets_at: datetime
    runs_out_at: datetime | None  # None when it lasts until the reset
    limit: int | None  # Bowen's own, from the key, its account or its provider


def credits_of_keys() -> Iterator[Credit]:
    """What each enabled key has used and has left."""
    now, checks = timezone.now(), KeyCheck.objects.in_bulk()
    for row in Provider.objects.prefetch_related("keys"):
        with isolated(f"the forecast of {row}"):
            yield from _credits_of(row, checks, now)


def _credits_of(row: Provider, checks: Mapping[int, KeyCheck], now: datetime) -> Iterator[Credit]:
    if not row.adapter:
        return
    provider = provider_config(row, row.adapter)
    period = month_at(now.timestamp(), provider.reset_timezone, row.reset_day)
    usage = {each.scope: each.amount for each in Usage.objects.filter(period=period.name, scope__startswith="credits:")}
    limits = {key.id: key.monthly_limit for key in provider.keys}
    for key in (key for key in row.keys.all() if key.pk in limits):
        used, limit, check = usage.get(key.scope, 0.0), limits[key.pk], checks.get(key.pk)
        bounds = (None if limit is None else limit - used, check.remaining if check else None)
        left = min((max(0.0, bound) for bound in bounds if bound is not None), default=None)
        resets_at = (check and check.resets_at) or datetime.fromtimestamp(period.end, UTC)
        sample = max(now - datetime.fromtimestamp(period.start, UTC), _MIN_SAMPLE)
        # With no reported balance, usage covers only the time since the key was added.
        if not (check and check.remaining is not None):
            sample = max(min(sample, now - key.created_at), _MIN_SAMPLE)
        short = left is not None and used > 0 and left / used < (resets_at - now) / sample
        yield Credit(key, used, left, resets_at, now + sample * (left or 0) / used if short else None, limit)


def warn_of_shortfalls() -> None:
    for credit in credits_of_keys():
        if credit.runs_out_at and credit.key.provider.enabled:
            dates = {"end": credit.runs_out_at.date(), "reset": credit.resets_at.date()}
            detail = RUNS_OUT % {"left": f"{credit.left:,.0f}", **dates}
            Alert.objects.get_or_create(
                once=f"{credit.key.scope}:{credit.resets_at:%Y-%m}",
                defaults={"event": Alert.Event.CREDIT_LOW, "subject": str(credit.key), "detail": detail},
            )

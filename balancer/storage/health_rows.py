"""Loads breakers and cooldowns from their database rows, and stores changes to them."""

from collections.abc import Mapping
from datetime import UTC, datetime

from django.db import transaction

from balancer.core.health import Stamped, StoredHealth, Subject
from balancer.models import Breaker

_BREAKER = ("state", "reason", "until", "changed_at")
_COOLDOWN = ("standing", "standing_reason", "standing_until", "standing_changed_at")


def load_health() -> dict[Subject, StoredHealth]:
    rows = Breaker.objects.order_by().values_list("provider_id", "key_id", "held", "announced", *_BREAKER, *_COOLDOWN)
    return {
        Subject(*row[:2]): StoredHealth(_stamped(*row[4:8]), _stamped(*row[8:]), row[2], bool(row[3])) for row in rows
    }


def store_health(changes: Mapping[Subject, StoredHealth]) -> None:
    for subject, health in changes.items():
        with transaction.atomic():
            row = Breaker.objects.select_for_update().filter(**subject._asdict()).order_by("pk").first()
            if row is None:  # deleted meanwhile
                continue
            for fields, news in ((_BREAKER, health.breaker), (_COOLDOWN, health.cooldown)):
                if news.changed_at > getattr(row, fields[-1]).timestamp():
                    until = datetime.fromtimestamp(news.until, UTC) if news.until else None
                    values = (news.state, news.reason, until, datetime.fromtimestamp(news.changed_at, UTC))
                    for name, value in zip(fields, values, strict=True):
                        setattr(row, name, value)
            row.save(call_succeeded=health.succeeded)


def _stamped(state: str, reason: str, until: datetime | None, changed_at: datetime) -> Stamped:
    return Stamped(state, reason, until.timestamp() if until else 0.0, changed_at.timestamp())

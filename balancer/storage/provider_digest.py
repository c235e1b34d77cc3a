"""A digest of all that decides which provider serves a call, and what it replies. Every cache key holds it."""

import hashlib
import json
from collections.abc import Iterable

from balancer.models import Scene
from providers.models import Provider

# These decide only how much a provider is used and what it costs, so a change to them keeps the cache.
_NO_EFFECT_ON_REPLIES = frozenset(
    {
        "rate_limit",
        "monthly_limit",
        "free_credits",
        "price",
        "reset_day",
        "reset_timezone",
        "check_interval",
        "check_failure_threshold",
    }
)


def provider_digest(providers: Iterable[Provider], scenes: Iterable[Scene]) -> str:
    """The same in every process that has loaded these rows, so that they share entries in Redis."""
    described = {
        "providers": {row.name: _described(row) for row in providers},
        "scenes": {row.name: [row.providers, row.include_answer] for row in scenes},
    }
    return hashlib.blake2b(json.dumps(described, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()


def _described(row: Provider) -> list[object]:
    fields = [getattr(row, each.attname) for each in row._meta.fields if each.name not in _NO_EFFECT_ON_REPLIES]
    keys = sorted(key.pk for key in row.keys.all() if key.enabled)
    # A private source may show each key other documents. A vendor's keys all get the same results.
    return [*fields, keys if row.private else bool(keys)]

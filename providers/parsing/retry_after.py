"""How long a provider asks its clients to wait before calling again."""

import math
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

# No quota takes longer than a month to reset, so a longer wait is a mistake and is capped.
MAX_WAIT = 32 * 24 * 3600.0


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after")
    if not value:
        return None
    if (wait := seconds(value)) is not None:
        return wait
    try:
        # Measured against the server's own Date, which needs no clock here and ignores any skew.
        gap = parsedate_to_datetime(value) - parsedate_to_datetime(headers.get("date", ""))
    except (ValueError, TypeError, OverflowError):
        return None
    return min(max(gap.total_seconds(), 0.0), MAX_WAIT)


def seconds(text: str, units_per_second: int = 1) -> float | None:
    try:
        value = float(text) / units_per_second
    except ValueError:
        return None
    return min(value, MAX_WAIT) if math.isfinite(value) and value >= 0 else None

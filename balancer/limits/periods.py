"""Calendar periods. Each is worked out from the time, so no reset depends on a scheduled job."""

import calendar
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo


class Period(NamedTuple):
    name: str
    start: float
    end: float


def month_at(now: float, zone: str = "UTC", reset_day: int = 1) -> Period:
    """The billing month that holds `now`, named for the month in which it starts."""
    return _month(int(now // 60), zone, reset_day)


def day_at(now: float) -> Period:
    return _day(int(now // 86400))


@lru_cache(maxsize=256)
def _month(minute: int, zone: str, reset_day: int) -> Period:
    local = datetime.fromtimestamp(minute * 60, ZoneInfo(zone))

    def start_of(index: int) -> datetime:
        year, month = index // 12, index % 12 + 1
        return datetime(year, month, min(reset_day, calendar.monthrange(year, month)[1]), tzinfo=local.tzinfo)

    index = local.year * 12 + local.month - 1
    if local < start_of(index):
        index -= 1
    return Period(f"{start_of(index):%Y-%m}", start_of(index).timestamp(), start_of(index + 1).timestamp())


@lru_cache(maxsize=4)
def _day(number: int) -> Period:
    start = datetime.fromtimestamp(number * 86400, UTC)
    return Period(f"{start:%Y-%m-%d}", start.timestamp(), (start + timedelta(days=1)).timestamp())

"""Rates and durations as operators write them: `5/s`, `100/min`, `500ms`, `1h30m`."""

import math
import re
from typing import NamedTuple

import durationpy

_RATE = re.compile(r"(\d+(?:\.\d+)?)\s*/\s*(\d*)\s*(ms|[smhd]|(?:sec|second|min|minute|hour|day)s?)", re.IGNORECASE)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class Rate(NamedTuple):
    calls: float
    seconds: float


def parse_rate(text: str) -> Rate | None:
    if not text:
        return None
    match = _RATE.fullmatch(text.strip())
    if not match or not float(match[1]) or not int(match[2] or 1):
        raise ValueError("write a rate such as 5/s, 100/min or 1000/h")
    unit = match[3].lower()
    return Rate(float(match[1]), int(match[2] or 1) * (0.001 if unit == "ms" else _UNIT_SECONDS[unit[0]]))


def parse_seconds(value: object) -> float:
    """A duration in seconds. A bare number is seconds."""
    text = str(value).replace(" ", "").lower()
    try:
        seconds = float(text) if re.fullmatch(r"[\d.]+", text) else durationpy.from_str(text).total_seconds()
    except (ValueError, OverflowError):
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError("write a duration such as 500ms, 10s or 5m")
    return float(seconds)

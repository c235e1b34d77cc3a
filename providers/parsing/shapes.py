"""Typed values out of JSON that may hold anything."""

from collections.abc import Callable
from typing import Any

from providers.values import Hit, Image

MAX_HITS = 300  # that are read of one reply: far more than any provider is asked for
_MAX_AMOUNT = 1e15
_MAX_PIXELS = 1_000_000


def read_hits(rows: Any, read: Callable[[Any], Hit]) -> list[Hit]:
    """Skips a malformed row. When no row can be read the format has changed, which is not an empty reply."""
    if not isinstance(rows, list):
        raise TypeError("the hits are not a list")
    hits = []
    for row in rows[:MAX_HITS]:
        try:
            hit = read(row)
        except (TypeError, LookupError, AttributeError, ValueError):
            continue
        if isinstance(hit.url, str) and hit.url:
            hits.append(hit)
    if rows and not hits:
        raise ValueError("no hit could be read")
    return hits


def read_image(url: Any, thumbnail: Any = None, width: Any = None, height: Any = None) -> Image:
    """Raises ValueError if there is no address, so that `read_hits` skips the row."""
    if not text(url):
        raise ValueError("the image has no address")
    return Image(url, text(thumbnail) or None, _pixels(width), _pixels(height))


def _pixels(value: Any) -> int | None:
    return value if type(value) is int and 0 < value <= _MAX_PIXELS else None


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def amount(value: Any, *path: str) -> float | None:
    """The number of credits or dollars at that path, if there is one. An overdraft reads as zero."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    if type(value) in (int, float) and abs(value) < _MAX_AMOUNT:
        return max(float(value), 0.0)
    return None

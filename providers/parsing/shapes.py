"""Typed values out of JSON that may hold anything, and the fields of a JSON request."""

from collections.abc import Callable, Mapping
from typing import Any

from providers.values import Hit, Image

MAX_HITS = 300  # the most rows read from one reply: far more than any provider is asked for
_MAX_AMOUNT = 1e15
_MAX_PIXELS = 1_000_000


def read_hits(rows: Any, read: Callable[[Any], Hit]) -> list[Hit]:
    """Applies `read` to each row, skipping malformed rows.

    Raises ValueError if there are rows but none can be read: that is a changed format, not an empty reply.
    """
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
    """Builds an Image from untyped values. Raises ValueError if it has no URL, so that `read_hits` skips the row."""
    if not text(url):
        raise ValueError("the image has no address")
    return Image(url, text(thumbnail) or None, _pixels(width), _pixels(height))


def _pixels(value: Any) -> int | None:
    return value if type(value) is int and 0 < value <= _MAX_PIXELS else None


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def without_empty(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a request that have a value. The provider's defaults apply to the rest."""
    return {name: value for name, value in fields.items() if value}


def amount(value: Any, *path: str) -> float | None:
    """The number at that path, such as credits or dollars, or None. A negative number reads as zero."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    if type(value) in (int, float) and abs(value) < _MAX_AMOUNT:
        return max(float(value), 0.0)
    return None

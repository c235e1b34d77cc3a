"""The W3C `traceparent` by which a caller names the span that its call belongs under."""

import re
from typing import NamedTuple

_FORMAT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:-.*)?")


class TraceParent(NamedTuple):
    trace_id: str
    span_id: str
    flags: str

    def __str__(self) -> str:
        return f"00-{self.trace_id}-{self.span_id}-{self.flags}"


def parse_traceparent(value: object) -> TraceParent | None:
    """None for a missing or malformed one, which the standard says to ignore."""
    match = _FORMAT.fullmatch(value.strip()) if value and isinstance(value, str) else None
    return TraceParent(*match.groups()) if match else None

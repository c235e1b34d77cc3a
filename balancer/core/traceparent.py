"""Parses the W3C `traceparent` header, which names the parent span of a caller's request."""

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
    """Parses the header. Returns None if it is missing or malformed, as the standard says to ignore it then."""
    match = _FORMAT.fullmatch(value.strip()) if value and isinstance(value, str) else None
    return TraceParent(*match.groups()) if match else None

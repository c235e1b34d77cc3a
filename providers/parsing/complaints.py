"""What a provider says in an error reply: its message, and how long to wait before calling again."""

import json
import math
import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from providers.exchange import Reply

_MAX_BODY_BYTES = 64 * 1024
_MAX_MESSAGE_CHARS = 200
_MESSAGE_FIELDS = ("error", "errors", "detail", "message", "msg", "reason", "info")
_CODE_FIELDS = ("code", "tag", "type")
_KEY_CHARACTERS = string.ascii_letters + string.digits + "-_"
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")

# No quota takes longer than a month to reset, so a longer wait is a mistake and is capped.
MAX_WAIT = 32 * 24 * 3600.0


@dataclass(frozen=True, slots=True)
class Complaint:
    status: int
    message: str = ""  # one line, of any length
    codes: frozenset[str] = frozenset()  # machine-readable error codes, such as RATE_LIMITED
    is_web_page: bool = False

    @property
    def summary(self) -> str:
        message = self.message
        if len(message) > _MAX_MESSAGE_CHARS:
            # Drop a word that was cut in half: it could be part of an echoed key, which redaction would not match.
            message = message[:_MAX_MESSAGE_CHARS].rstrip(_KEY_CHARACTERS).rstrip() + "…"
        return f"HTTP {self.status}: {message}" if message else f"HTTP {self.status}"


def read_complaint(reply: Reply) -> Complaint:
    body = reply.body[:_MAX_BODY_BYTES].decode("utf-8-sig", "replace").strip()
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        if body.startswith("<") or "html" in reply.headers.get("content-type", "").lower():
            return Complaint(reply.status, "a web page came back, not an API reply", is_web_page=True)
        document = body
    message, codes = _descend(document)
    return Complaint(reply.status, _UNPRINTABLE.sub(" ", message).strip(), frozenset(codes))


def _descend(node: Any) -> tuple[str, set[str]]:
    """Finds the message in an error body. Providers nest the same few field names in different orders."""
    codes: set[str] = set()
    field = ""
    while node and not isinstance(node, str):
        if isinstance(node, list):
            node = node[0]
        elif isinstance(node, dict):
            codes.update(node[name] for name in _CODE_FIELDS if isinstance(node.get(name), str))
            if isinstance(location := node.get("loc"), list) and location:
                field = f"{location[-1]}: "
            node = next((node[name] for name in _MESSAGE_FIELDS if node.get(name)), None)
        else:
            node = None
    return (field + node if node else ""), codes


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

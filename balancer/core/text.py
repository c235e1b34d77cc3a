"""Lists as people type them, and counts and providers' error messages as Bowen shows them."""

import re

from pagetext.characters import one_line
from providers.keys import redact

MAX_RECORDING_NAME_CHARS = 200

_LIST_SEPARATOR = re.compile(r"[,;，、；\n]")


def split_list(text: str) -> list[str]:
    return [item for part in _LIST_SEPARATOR.split(text) if (item := part.strip(" \t\r\"'[]"))]


def complaint(message: str, secret: str) -> str:
    """A provider's error message for display and storage: one line of at most 300 characters, with the key redacted."""
    return one_line(redact(message, secret))[:300]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

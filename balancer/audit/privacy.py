"""What the audit keeps of a query, under each privacy setting."""

import re
from typing import Any

from balancer.core.config import Config
from providers.models import fingerprint

# Options that say how a search was run, and nothing of what it was about.
IMPERSONAL = frozenset(
    {"max_results", "page", "mode", "providers", "fallback", "search_depth", "rerank", "cache", "timeout"}
)
# What the audit itself adds to a row's options, whatever the setting.
_OWN_OPTIONS = frozenset({"replayed", "refused_calls", "policy", "trace_id", "team"})
_HASHED = re.compile(r"(hash:[0-9a-f]{32})?")


def hashed(text: str, pepper: bytes) -> str:
    """A keyed hash of the text. It is deterministic, so an auditor can still find a query that they already know."""
    return f"hash:{fingerprint(text, pepper)[:32]}"


def redact(text: str, config: Config) -> str:
    if config.privacy == "full":
        return text
    return hashed(text, config.pepper) if config.privacy == "hashed" else ""


def restricted(row: dict[str, Any], privacy: str, pepper: bytes) -> dict[str, Any]:
    """The row, redacted to this privacy setting. It may have been stored under a less strict setting."""
    if privacy == "full":
        return row

    def kept(text: str) -> str:
        return "" if privacy != "hashed" else text if _HASHED.fullmatch(text) else hashed(text, pepper)

    return row | {
        "query": kept(row["query"]),
        "urls": list(filter(None, map(kept, row["urls"]))),
        "options": {name: value for name, value in row["options"].items() if name in IMPERSONAL | _OWN_OPTIONS},
        "error": row["error"].partition(":")[0],
        "attempts": [each | {"detail": "", "by_model": None} for each in row["attempts"]],
    }

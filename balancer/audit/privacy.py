"""What the audit keeps of a query, under each privacy setting."""

from balancer.core.config import Config
from providers.models import fingerprint


def hashed(text: str, pepper: bytes) -> str:
    """The same for the same text, so that an auditor can still find a query that they already know."""
    return f"hash:{fingerprint(text, pepper)[:32]}"


def redact(text: str, config: Config) -> str:
    if config.privacy == "full":
        return text
    return hashed(text, config.pepper) if config.privacy == "hashed" else ""

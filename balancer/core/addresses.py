"""Which addresses a token may be sent to."""

from urllib.parse import urlsplit

from providers.hosts import host_of

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_loopback_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme == "http" and host_of(url) in _LOOPBACK and parts.port != 0
    except ValueError:
        return False


def is_safe_for_tokens(url: str) -> bool:
    """Whether nobody on the network can read what is sent there."""
    return url.startswith("https://") or is_loopback_http(url)

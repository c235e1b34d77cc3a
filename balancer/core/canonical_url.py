"""When two URLs are the same page, and which host a URL belongs to."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote

MAX_URL_CHARS = 4096

# A backslash ends the host for a browser but not for most parsers, so a link with one there is dropped.
_LINK = re.compile(
    r"https?://(?:[^/?#@\\ ]*@)?(\[[0-9a-f:.]+\]|[^/?#:@\\\[\] <>\"]+)(?::(\d{0,5}))?(/[^?#]*)?(?:\?([^#]*))?(?:#.*)?",
    re.IGNORECASE,
)
_TRACKING = re.compile(
    r"utm_.*|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|srsltid|spm|ref_src",
    re.IGNORECASE,
)
_MAX_HOST_CHARS = 253
_MAX_LABEL_CHARS = 63


def locate(url: str) -> tuple[str, str] | None:
    """Returns the URL's host and a canonical form for finding duplicates, or None if it is not a valid http(s) URL."""
    match = _LINK.fullmatch(url) if len(url) <= MAX_URL_CHARS and url.isprintable() else None
    if not match:
        return None
    host, port, path, query = match.groups("")
    host = host.lower().rstrip(".")
    if not host.isascii():
        if len(host) > _MAX_HOST_CHARS or max(map(len, host.split("."))) > _MAX_LABEL_CHARS:
            return None  # the IDNA codec would also reject it, but takes quadratic time
        try:
            host = host.encode("idna").decode()
        except UnicodeError:
            return None
    identity = (
        host.removeprefix("www.")
        + ("" if port in ("", "80", "443") else f":{port}")
        + unquote(path, errors="backslashreplace").rstrip("/")
    )
    if query:
        pairs = parse_qsl(query, keep_blank_values=True, errors="backslashreplace")
        if kept := sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])):
            identity += f"?{kept}"
    return host, identity


def within(host: str, domains: Sequence[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)

"""When two URLs are the same page, and which host a URL belongs to."""

import re
from urllib.parse import parse_qsl, unquote

from providers.hosts import comparable_host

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


def locate(url: str) -> tuple[str, str] | None:
    """Returns the URL's host and a canonical form for finding duplicates, or None if it is not a valid http(s) URL."""
    match = _LINK.fullmatch(url) if len(url) <= MAX_URL_CHARS and url.isprintable() else None
    if not match:
        return None
    host, port, path, query = match.groups("")
    try:
        host = comparable_host(host)
    except ValueError:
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

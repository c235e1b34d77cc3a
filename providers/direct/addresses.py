"""What can be told of a URL from its text alone, with no lookup."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from providers.hosts import host_of

_PRIVATE_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home.arpa")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")
_RAW = "https://raw.githubusercontent.com"
_GITHUB = re.compile(r"/([\w-]+)/([\w.-]+?)(?:\.git)?(?:/(blob|tree)/(.+?))?/?")
# GitHub's own pages, whose addresses look like a repository's.
_NOT_OWNERS = frozenset(
    {"about", "advisories", "apps", "collections", "enterprise", "features", "marketplace", "orgs", "resources"}
    | {"security", "settings", "solutions", "sponsors", "topics", "trending", "users"}
)
_ARXIV = re.compile(r"/abs/((?:\d{4}\.\d{4,5}|[a-zA-Z.-]+/\d{7})(?:v\d+)?)/?")


def looks_private(url: str) -> bool:
    """Whether the URL's host looks private, without a DNS lookup.

    This is only a guess, mainly for choosing a provider. `guard.py` checks the addresses that are fetched.
    """
    host = host_of(url)
    try:
        return not ip_address(host).is_global
    except ValueError:
        # No public name ends in a number: 127.1 is an address in another spelling.
        return "." not in host or host.endswith(_PRIVATE_ENDINGS) or bool(_NUMBER.fullmatch(host.rpartition(".")[2]))


def site_of(url: str) -> tuple[str, int | None]:
    """The host and port that identify a URL's site, ignoring `www.` and the difference between http and https."""
    port = urlsplit(url).port
    return host_of(url).removeprefix("www."), None if port in (80, 443) else port


def text_addresses(url: str) -> list[str]:
    """For a page that only frames or announces a text, the addresses of that text, best first."""
    parts = urlsplit(url)
    host = parts.netloc.lower().removeprefix("www.")
    if host == "arxiv.org" and (paper := _ARXIV.fullmatch(parts.path)):
        return [f"https://arxiv.org/{form}/{paper[1]}" for form in ("html", "pdf")]
    if host == "github.com" and (found := _GITHUB.fullmatch(parts.path)) and found[1].lower() not in _NOT_OWNERS:
        owner, repository, view, path = found.groups()
        if view == "blob":
            return [f"{_RAW}/{owner}/{repository}/{path}"]
        if "tab=" not in parts.query or "tab=readme" in parts.query:  # another tab shows the licence, for example
            return [f"{_RAW}/{owner}/{repository}/{path or 'HEAD'}/README.md"]
    return []

"""Pages that only frame or announce a text which has an address of its own."""

import re
from urllib.parse import urlsplit

_RAW = "https://raw.githubusercontent.com"
_GITHUB = re.compile(r"/([\w-]+)/([\w.-]+?)(?:\.git)?(?:/(blob|tree)/(.+?))?/?")
# GitHub's own pages, whose addresses look like a repository's.
_NOT_OWNERS = frozenset(
    {"about", "advisories", "apps", "collections", "enterprise", "features", "marketplace", "orgs", "resources"}
    | {"security", "settings", "solutions", "sponsors", "topics", "trending", "users"}
)
_ARXIV = re.compile(r"/abs/((?:\d{4}\.\d{4,5}|[a-zA-Z.-]+/\d{7})(?:v\d+)?)/?")


def text_addresses(url: str) -> list[str]:
    """The addresses to try, best first, before the URL itself."""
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

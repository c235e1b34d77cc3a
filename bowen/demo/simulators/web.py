"""The invented web that simulated providers read."""

from collections.abc import Iterable
from urllib.parse import urlsplit

_PAGES_A_SITE = 12
_TEXT = (
    "Nobody wrote this page and nothing was fetched for it. A simulator made it up, so that reading can be tried "
    "without a key or a network."
)


class SimulatedWeb(dict[str, str | None]):
    """Every URL has an invented page, unless it is set to other Markdown, or to None for a page that is missing."""

    def __missing__(self, url: str) -> str:
        sections = (f"## Section {number}\n\n{_TEXT}" for number in range(1, 4))
        return "\n\n".join([f"# {self.title(url)}", *sections])

    def title(self, url: str) -> str:
        return f"Simulated page at {urlsplit(url).netloc}"

    def pages(self, urls: Iterable[str]) -> dict[str, str]:
        return {url: text for url in urls if (text := self[url]) is not None}

    def site(self, url: str, limit: int) -> dict[str, str]:
        urls = [url, *(f"{url.rstrip('/')}/page-{number}" for number in range(1, _PAGES_A_SITE))]
        return {} if self[url] is None else self.pages(urls[:limit])

"""What a robots.txt allows. Run in a worker, since the largest files take a second and tens of megabytes to parse."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from protego import Protego

_MAX_SITEMAPS = 100


def apply_rules(text: str, agent: str, urls: Sequence[str]) -> tuple[list[str], float]:
    """The URLs that are forbidden, and the seconds that the site asks for between requests."""
    rules = _parse(text)
    return [url for url in urls if not rules.can_fetch(url, agent)], rules.crawl_delay(agent) or 0


def declared_sitemaps(text: str) -> list[str]:
    return list(islice(_parse(text).sitemaps, _MAX_SITEMAPS))


@lru_cache(maxsize=2)
def _parse(text: str) -> "Protego":
    from protego import Protego  # only workers load it

    return Protego.parse(text)

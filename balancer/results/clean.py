"""Holds every provider's hits to the same rules, whatever it did with the filters."""

from collections.abc import Iterable
from itertools import islice

from balancer.core.canonical_url import locate, within
from balancer.core.text import one_line, printable
from providers.parsing.shapes import MAX_HITS
from providers.values import Hit, Query

_MAX_TITLE_CHARS = 300


def clean(hits: Iterable[Hit], query: Query, cited: int = 0) -> dict[str, Hit]:
    """The hits that may be returned, in order, by identity. An answer names the first `cited` by their places."""
    kept: dict[str, Hit] = {}
    for place, hit in enumerate(islice(hits, MAX_HITS)):
        url = hit.url.strip().replace(" ", "%20")
        if not (located := locate(url)):
            continue
        host, identity = located
        if place < cited and identity in kept:
            identity = url
        if identity in kept or (query.exclude_domains and within(host, query.exclude_domains)):
            continue
        if query.include_domains and not within(host, query.include_domains):
            continue
        title = one_line(hit.title[: 10 * _MAX_TITLE_CHARS])[:_MAX_TITLE_CHARS] or host
        kept[identity] = Hit(title, url, printable(hit.snippet), hit.published, hit.content and printable(hit.content))
        if len(kept) == query.max_results:
            break
    return kept

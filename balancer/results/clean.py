"""Validates, normalizes, filters and deduplicates hits, in the same way for every provider."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from balancer.core.canonical_url import locate
from balancer.results.filters import Filters
from pagetext.characters import one_line, printable
from pagetext.document.syntax import without_data_images
from pagetext.obstacles import obstacle
from providers.parsing.shapes import MAX_HITS
from providers.values import Hit, Image

_MAX_TITLE_CHARS = 300
_MAX_SURPLUS = 100
# An image as a data: URL. Only a tiny one, since every reply carries it, and no SVG, which can hold scripts.
_INLINE_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]{1,400}")


class Cleaned(NamedTuple):
    hits: dict[str, Hit]  # in order, by identity
    surplus: dict[str, Hit]  # the hits beyond `max_results`, kept for a later page
    filtered: int  # how many the filters left out


def clean(hits: Iterable[Hit], filters: Filters, cited: int = 0) -> Cleaned:
    """Returns the valid, distinct hits that pass the filters.

    An answer cites the first `cited` hits by position, so those are deduplicated only by exact URL.
    """
    kept: dict[str, Hit] = {}
    surplus: dict[str, Hit] = {}
    count, wants_images, filtered = filters.query.max_results, filters.query.topic == "images", 0
    has_filters = filters.any
    for place, hit in enumerate(islice(hits, MAX_HITS)):
        url = hit.url.strip().replace(" ", "%20")
        image = clean_image(hit.image) if hit.image else None
        if not (located := locate(url)) or (wants_images and not image):
            continue
        host, identity = located
        if wants_images and image:  # deduplicate by image, since one page can show many
            identity = image.url
        elif place < cited and identity in kept:
            identity = url
        if identity in kept or identity in surplus:
            continue
        if has_filters and not filters.allow(host, url, hit.published, image.url if image else url):
            filtered += 1
            continue
        title = one_line(hit.title[: 10 * _MAX_TITLE_CHARS])[:_MAX_TITLE_CHARS] or host
        score = hit.score if type(hit.score) in (int, float) and -1e15 < (hit.score or 0) < 1e15 else None
        content = hit.content and page_text(title, hit.content)
        cleaned = Hit(title, url, printable(hit.snippet), hit.published, content, score, image)
        if len(kept) < count:
            kept[identity] = cleaned
        elif len(surplus) < _MAX_SURPLUS:
            surplus[identity] = cleaned
        else:
            break
    return Cleaned(kept, surplus, filtered)


def page_text(title: str, content: str) -> str | None:
    """The text that came with a result. None, as for an unread page, if the vendor got a challenge or the like."""
    content = without_data_images(printable(content))
    return None if obstacle(title, content) else content


def clean_image(image: Image) -> Image | None:
    """The image with only valid links and sizes, or None if its own link is not http(s)."""
    url, thumbnail = ((link or "").strip().replace(" ", "%20") for link in (image.url, image.thumbnail))
    width, height = (size if type(size) is int and 0 < size < 10**6 else None for size in (image.width, image.height))
    has_thumbnail = locate(thumbnail) or _INLINE_PICTURE.fullmatch(thumbnail)
    description = image.description and one_line(image.description[:_MAX_TITLE_CHARS])
    return Image(url, thumbnail if has_thumbnail else None, width, height, description) if locate(url) else None

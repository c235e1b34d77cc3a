"""The addresses in a sitemap, a sitemap index or an llms.txt."""

import gzip
import html
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from pagetext.formats.signatures import is_html
from pagetext.pages import Link, PageError
from pagetext.path_patterns import PathPatterns, matching

# The first two are the limits of the sitemap protocol.
MAX_UNPACKED_BYTES = 50 * 1024 * 1024
MAX_ENTRIES = 50_000
MAX_LINKS_KEPT = 5000

_MAX_URL_CHARS = 2048
_MAX_CHILDREN = 1000
_ROOT = re.compile(r"<(\w{1,20}:|)(urlset|sitemapindex)[\s>]")
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_URL_ON_A_LINE = re.compile(r"^[ \t]*+(https?://\S++)[ \t\r]*$", re.MULTILINE)


class Listing(NamedTuple):
    pages: list[Link]
    sitemaps: list[str]  # those that an index names
    cut: bool = False  # it lists more than was read or kept


def read_listing(body: bytes, url: str, folders: tuple[str, ...], patterns: PathPatterns) -> Listing:
    """The pages that match the patterns, in the first of `folders` that has any. Raises PageError."""
    text = _unpacked(body).decode("utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    if is_html(text):  # many sites answer every address with a page
        return Listing([], [])
    root = _ROOT.search(text, 0, 10_000)
    entries = list(islice(_locations(text, root[1]) if root else _lines(text, url), MAX_ENTRIES + 1))
    cut, links = len(entries) > MAX_ENTRIES, list(_absolute(entries[:MAX_ENTRIES], url))
    if root and root[2] == "sitemapindex":
        children = sorted((link.url for link in links), key=lambda child: not is_within(child, folders[0]))
        return Listing([], children[:_MAX_CHILDREN], len(children) > _MAX_CHILDREN)
    links = in_first_folder(links, folders)
    wanted = set(matching([link.url for link in links], patterns))
    links = [link for link in links if link.url in wanted]
    return Listing(links[:MAX_LINKS_KEPT], [], cut or len(links) > MAX_LINKS_KEPT)


def in_first_folder(links: list[Link], folders: tuple[str, ...]) -> list[Link]:
    """The links in the first of the folders that has any below it."""
    for folder in folders:
        inside = [link for link in links if is_within(link.url, folder)]
        if any(_path(link.url).rstrip("/") != unquote(folder).rstrip("/") for link in inside):
            return inside
    return []


def is_within(url: str, folder: str) -> bool:
    path = _path(url)
    return f"{path}/".startswith(unquote(folder)) and ".." not in path.split("/")


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise PageError("its gzip data is damaged or cut short") from None
    if len(body) > MAX_UNPACKED_BYTES:
        raise PageError(f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
    return body


def _locations(text: str, prefix: str) -> Iterator[Link]:
    """Not an XML parser: many sitemaps have a bare `&` or text before the declaration, and none needs a DTD."""
    location = rf"<!--(?s:.*?)(?:-->|\Z)|<{prefix}loc>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]++)<)"
    for found in re.finditer(location, text):
        if address := found[1] or _ENTITY.sub(lambda entity: html.unescape(entity[0]), found[2] or ""):
            yield Link(address.strip(), "")


def _lines(text: str, url: str) -> Iterator[Link]:
    """The links of an llms.txt, and the addresses of a sitemap in plain text."""
    from pagetext.formats.markdown import links_in  # only workers load the parser

    yield from links_in(text, url)
    yield from (Link(found[1], "") for found in _URL_ON_A_LINE.finditer(text))


def _absolute(links: list[Link], base: str) -> Iterator[Link]:
    for link in links:
        with suppress(ValueError):
            if len(link.url) <= _MAX_URL_CHARS and link.url.isprintable():
                yield link._replace(url=urldefrag(urljoin(base, link.url)).url)

"""The links that a crawl may follow from a page."""

from contextlib import suppress
from itertools import islice
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.pages import MAX_LINKS, MAX_URL_CHARS, Link, absolute_url


def base_url(tree: LexborHTMLParser, url: str) -> str:
    if (base := tree.css_first("base[href]")) is not None:
        with suppress(ValueError):
            return urljoin(url, (base.attributes["href"] or "")[:MAX_URL_CHARS])
    return url


def links_of(tree: LexborHTMLParser, base: str) -> list[Link]:
    links = []
    for anchor in tree.css("a[href]")[:MAX_LINKS]:
        address = (anchor.attributes["href"] or "").strip()
        if len(address) <= MAX_URL_CHARS and "nofollow" not in (anchor.attributes.get("rel") or ""):
            with suppress(ValueError):
                target = urldefrag(urljoin(base, address)).url
                if len(target) <= MAX_URL_CHARS:
                    links.append(Link(target, _label(anchor)))
    return links


class Resolver:
    """Makes a page's addresses absolute. One that cannot be resolved leads to the page itself."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._known: dict[str, str] = {}

    def __call__(self, address: str) -> str:
        if address.startswith(("https://", "http://")):
            return address
        path, mark, fragment = address.partition("#")
        if path not in self._known:
            target = absolute_url(path, self._base)
            self._known[path] = target if target.startswith("http") else self._base[:MAX_URL_CHARS]
        return self._known[path] + mark + fragment


def _label(anchor: LexborNode) -> str:
    """The start of a link's text. It is limited because an unclosed link can hold the rest of the page."""
    nodes = islice(anchor.traverse(include_text=True), 30)
    return "".join((node.text_content or "")[:200] for node in nodes)[:200]

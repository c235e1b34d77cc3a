"""A fetched page as text and links. This blocks, so it runs in threads of its own."""

import asyncio
import codecs
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode
from trafilatura.utils import decode_file

from providers.direct.article import article
from providers.direct.guard import Fetched, PageError
from providers.parsing.html_limits import excess
from providers.reading import Format

_THREADS = ThreadPoolExecutor(3, "bowen-pages")
_MAX_URL_CHARS = 4096
_MAX_LINKS = 2000
_META_CHARSET = re.compile(rb"<meta[^>]{0,200}?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_LOOKS_LIKE_HTML = re.compile(r"\s*<(!doctype html|html|head|body)", re.IGNORECASE)
# Pages that declare the first are written in the second, as browsers know.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "utf-8", "shift_jis": "cp932"}
_BLOCKS = "p, div, li, tr, br, pre, h1, h2, h3, h4, h5, h6"


class Link(NamedTuple):
    url: str
    text: str


class Document(NamedTuple):
    title: str
    content: str
    links: list[Link]


async def read_document(page: Fetched, form: Format | None) -> Document:
    """With no `form`, only the title and links are read. Raises PageError."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, parse_page, page, form)


def parse_page(page: Fetched, form: Format | None) -> Document:
    text = _decoded(page)
    if "\x00" in text[:2000] or page.body.startswith(b"%PDF-"):
        raise PageError("the page is not text")
    if "html" not in page.media_type and (page.media_type or not _LOOKS_LIKE_HTML.match(text)):
        return Document("", text, [])
    if reason := excess(text):
        raise PageError(f"the page is too big: {reason}")
    tree = LexborHTMLParser(text)
    title = node.text() if (node := tree.css_first("title")) else ""
    links = _links(tree, page.url)
    if form is None:
        return Document(title, "", links)
    tree.strip_tags(["script", "style", "template", "svg"])
    if not (content := article(tree, page.url, form) or _all_text(tree)):
        raise PageError("the page has no text; it may need JavaScript")
    return Document(title, content, links)


def _decoded(page: Fetched) -> str:
    if page.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return page.body.decode("utf-16", "replace")
    if page.body.startswith(codecs.BOM_UTF8):
        return page.body.decode("utf-8-sig", "replace")
    declared = _META_CHARSET.search(page.body[:4096])
    for label in (page.charset, declared and declared[1].decode()):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(label or "").name
            if name not in ("punycode", "idna"):  # codecs, but of no page, and very slow
                return page.body.decode(_SUPERSETS.get(name, name), "replace")
    with suppress(UnicodeError):
        return page.body.decode()
    # The guesser would unpack an archive, whatever its size. This opening hides one from it.
    return decode_file(b" " + page.body)


def _links(tree: LexborHTMLParser, url: str) -> list[Link]:
    if (base := tree.css_first("base[href]")) is not None:
        with suppress(ValueError):
            url = urljoin(url, (base.attributes["href"] or "")[:_MAX_URL_CHARS])
    links = []
    for anchor in tree.css("a[href]")[:_MAX_LINKS]:
        address = (anchor.attributes["href"] or "").strip()
        if len(address) <= _MAX_URL_CHARS and "nofollow" not in (anchor.attributes.get("rel") or ""):
            with suppress(ValueError):
                target = urldefrag(urljoin(url, address)).url
                if len(target) <= _MAX_URL_CHARS:
                    links.append(Link(target, _label(anchor)))
    return links


def _label(anchor: LexborNode) -> str:
    """Only its opening, since an unclosed link can hold the rest of the page."""
    nodes = islice(anchor.traverse(include_text=True), 30)
    return "".join((node.text_content or "")[:200] for node in nodes)[:200]


def _all_text(tree: LexborHTMLParser) -> str:
    if tree.body is None:
        return ""
    for block in tree.body.css(_BLOCKS):
        block.insert_after("\n")
    lines = (" ".join(line.split()) for line in tree.body.text().splitlines())
    return "\n".join(filter(None, lines))

"""A page that its site sends as Markdown."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import urldefrag, urlsplit

import pyromark

from pagetext.dates import published
from pagetext.document.plain import plain_text
from pagetext.document.syntax import without_data_images
from pagetext.document.views import top_outline_of
from pagetext.pages import MAX_LINKS, Format, Link, ParsedPage, absolute_url

_FILE_ENDINGS = (".md", ".markdown")
_FRONT_MATTER = re.compile(r"\A---\r?\n(\w[\w-]*:.{0,8000}?\n)---\r?\n", re.DOTALL)
_FIELD = re.compile(r"^(\w+): +(\S.*)", re.MULTILINE)


def is_markdown(media_type: str, url: str) -> bool:
    return "markdown" in media_type or (media_type == "text/plain" and _is_file(url))


def read_markdown(text: str, url: str, form: Format | None, *, links: bool) -> ParsedPage:
    """A Markdown file stays as it is. A page that was converted loses its front matter, and gets absolute links."""
    text = without_data_images(text)
    front = _FRONT_MATTER.match(text)
    fields = {name: value.strip("\"'\r >|") for name, value in _FIELD.findall(front[1] if front else "")}
    document = ParsedPage(
        title=fields.get("title", ""),
        links=list(islice(links_in(text, url), MAX_LINKS)) if links else [],
        author=fields.get("author"),
        published=published(fields.get("date") or fields.get("published"), datetime.now(UTC).date()),
    )
    if not _is_file(url):
        text = _with_absolute_links(text[front.end() :] if front else text, url)
    if form == "markdown":
        document.content = text
    elif form:
        document.content, document.outline = plain_text(text), top_outline_of(text)
    return document


def links_in(text: str, base: str) -> Iterator[Link]:
    """The links outside code, without their fragments."""
    data = text.encode(errors="replace")
    for address, start, end in _links(data):
        if target := absolute_url(address, base):
            label = data[start : min(end, start + 200)].decode(errors="ignore").partition("](")[0]
            yield Link(urldefrag(target).url, label.lstrip("["))


def _with_absolute_links(text: str, base: str) -> str:
    data, pieces, done = text.encode(errors="replace"), [], 0
    for address, start, end in _links(data):
        written = address.encode()
        at = data.rfind(b"](" + written, max(start, done), end) + 2
        if at > 1 and (target := absolute_url(address, base)).startswith("http"):
            pieces += [data[done:at], target.encode()]
            done = at + len(written)
    return b"".join([*pieces, data[done:]]).decode()


def _links(data: bytes) -> Iterator[tuple[str, int, int]]:
    """Each link's address, and its span in bytes."""
    events: Iterator[tuple[Any, Any]] = pyromark.Markdown().events_with_range(data.decode())
    for event, span in events:
        tag = event.get("Start") if isinstance(event, dict) else None
        if isinstance(tag, dict) and "Link" in tag and tag["Link"]["link_type"] != "Email":
            yield tag["Link"]["dest_url"], span["start"], span["end"]


def _is_file(url: str) -> bool:
    return urlsplit(url).path.lower().endswith(_FILE_ENDINGS)

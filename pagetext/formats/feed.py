"""An RSS or Atom feed as Markdown, with a section for each entry."""

import re
from html import escape
from io import BytesIO
from time import strftime
from typing import Any

import feedparser

from pagetext.document.syntax import heading
from pagetext.formats.html.page import read_fragment
from pagetext.pages import MAX_LINKS, Fetched, Link, PageError, ParsedPage, absolute_url

MAX_FEED_BYTES = 5 * 1024 * 1024

_OPENING_LETTERS = 40  # a summary that was cut from the text ends in its own way, as with "Read more"
_NOT_LETTERS = re.compile(r"\]\([^\s)]*+\)|[\W_]")


def read_feed(page: Fetched) -> ParsedPage:
    """Raises PageError if the feed is too big, or too damaged to give anything."""
    if len(page.body) > MAX_FEED_BYTES:
        raise PageError(f"the feed is over the limit of {MAX_FEED_BYTES >> 20} MiB")
    headers = {"content-type": "application/xml" + (f"; charset={page.charset}" if page.charset else "")}
    # A stream, since the library takes bytes or a string for the name of a file or a URL to open.
    stream = BytesIO(page.body.lstrip())
    parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    feed = parsed.feed
    document = ParsedPage(title=_title(feed, page.url), author=feed.get("author"))
    blocks = [document.title and heading(1, document.title), _body(feed, page.url)]
    for entry in parsed.entries:
        title, link = _title(entry, page.url), _address(entry.get("link"), page.url)
        files = [_address(each.get("href"), page.url) for each in entry.get("enclosures", [])]
        day = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        facts = [day and strftime("%Y-%m-%d", day), entry.get("author"), link, *files]
        blocks += [
            heading(2, title or "Untitled"),
            " ".join(" · ".join(filter(None, facts)).split()),
            _body(entry, link or page.url),
        ]
        if link and len(document.links) < MAX_LINKS:
            document.links.append(Link(link, title[:200]))
    document.content = "\n\n".join(filter(None, blocks))
    is_damaged = parsed.bozo and not isinstance(parsed.bozo_exception, feedparser.CharacterEncodingOverride)
    if not document.content:
        raise PageError("the feed is damaged" if is_damaged else "the feed has no text")
    if is_damaged:
        document.note = "is not well-formed XML, so entries may be missing"
    return document


def _title(item: Any, base: str) -> str:
    return " ".join(_markdown(item.get("title_detail"), base, markdown=False).split())


def _address(link: str | None, base: str) -> str:
    target = absolute_url(link, base) if link else ""
    return target if target.startswith(("http://", "https://")) else ""


def _body(item: Any, base: str) -> str:
    """The fullest of the item's texts, after any other that is not just a part of it."""
    details = [item.get("subtitle_detail"), item.get("summary_detail"), *item.get("content", [])]
    *others, fullest = sorted(dict.fromkeys(_markdown(each, base) for each in details), key=len)
    letters = _NOT_LETTERS.sub("", fullest)
    own = [text for text in others if _NOT_LETTERS.sub("", text)[:_OPENING_LETTERS] not in letters]
    return "\n\n".join([*own, fullest])


def _markdown(text: Any, base: str, *, markdown: bool = True) -> str:
    if not text:
        return ""
    html = text.value if "html" in text.type else escape(text.value).replace("\n\n", "<p>")
    return read_fragment(html, base, markdown=markdown)

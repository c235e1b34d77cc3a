"""An HTML page's title, text, links, author and date."""

import re
import time
from contextlib import suppress
from urllib.parse import urldefrag

from selectolax.lexbor import LexborHTMLParser
from trafilatura.metadata import extract_metadata
from w3lib.html import get_meta_refresh

from pagetext.formats.code_blocks import rewrite_code_blocks
from pagetext.formats.formulas import rewrite_formulas, rewrite_scripts
from pagetext.formats.hidden import remove_hidden
from pagetext.formats.links import MAX_URL_CHARS, base_url, links_of, remove_long_addresses
from pagetext.formats.main_text import choose_main_text
from pagetext.formats.render import Renderer
from pagetext.formats.time_limit import Overrun, time_limit
from pagetext.html_limits import excess
from pagetext.pages import Document, Format, NeedsAnotherReaderError, PageError

MAIN_TEXT_CPU_SECONDS = 2.0

# The share of the remaining time for finding the main text. The rest is for rendering the whole page if that overruns.
_SHARE_OF_TIME = 0.5
_MAX_REFRESH_SECONDS = 10
_SHELL_CHARS = 300
_ASKS_FOR_SCRIPTS = re.compile(
    r"(enabl|turn on|requir|need|without|activ|启用|开启).{0,40}javascript"
    r"|javascript.{0,40}(enabl|disabl|requir|turned off|not available|aktiv)|^\W*loading\W*$",
    re.IGNORECASE,
)
_DISCUSSION = re.compile("DiscussionForumPosting|QAPage")  # schema.org's types, where replies are the content
_PERMALINKS = 'a[href^="#"]'
_PERMALINK_SIGNS = ("¶", "§", "#", "🔗")


def read_html(html: str, url: str, form: Format | None, *, links: bool, deadline: float, main_text: bool) -> Document:
    """Parses an HTML page. Raises PageError if it is too big, has no text, needs JavaScript or has a bad redirect."""
    if reason := excess(html):
        raise PageError(f"the page is too big: {reason}")
    delay, target = get_meta_refresh(html, url)
    if target and (delay or 0) <= _MAX_REFRESH_SECONDS and urldefrag(target).url != urldefrag(url).url:
        if len(target) > MAX_URL_CHARS:
            raise PageError("it redirects to an address that is too long")
        return Document(refresh=target)
    tree = LexborHTMLParser(html)
    base = base_url(tree, url)
    title = tree.css_first("title:not(svg title)")
    document = Document(title=title.text() if title else "", links=links_of(tree, base) if links else [])
    if form is None:
        return document
    linked_data = "".join(node.html or "" for node in tree.css('script[type="application/ld+json"]'))
    replies = bool(_DISCUSSION.search(html))
    _prepare(tree)
    try:
        if main_text:
            with time_limit(MAIN_TEXT_CPU_SECONDS, (deadline - time.time()) * _SHARE_OF_TIME), suppress(Exception):
                # If trafilatura fails on a strange page, the page's whole text is rendered below.
                whole = tree.html or ""
                document.content = choose_main_text(tree, whole, base, markdown=form == "markdown", replies=replies)
                metadata = extract_metadata(whole.replace("</head>", f"{linked_data}</head>", 1), url, extensive=False)
                document.author, document.published = metadata.author, metadata.date
    except Overrun as overrun:
        document.hurried = overrun.by_the_clock
    if not document.content and tree.body:
        document.content = Renderer(base, markdown=form == "markdown").render(tree.body)
    if not document.content.strip():
        raise NeedsAnotherReaderError("the page has no text; it may need JavaScript")
    if len(document.content) < _SHELL_CHARS and _ASKS_FOR_SCRIPTS.search(document.content):
        raise NeedsAnotherReaderError("the page needs JavaScript")
    return document


def _prepare(tree: LexborHTMLParser) -> None:
    """Removes what a person would not see, and rewrites formulas and code so that they survive as text."""
    rewrite_formulas(tree)  # first, since a formula's source is usually hidden beside its picture
    tree.strip_tags(["script", "template", "svg"])
    for sheet in tree.css("noscript style"):
        sheet.decompose()
    remove_hidden(tree)
    remove_long_addresses(tree)
    # Some sites put their whole content in <noscript>; on the rest it holds only warnings.
    alternative = sum(len(node.text(strip=True)) for node in tree.css("body noscript:not(noscript noscript)"))
    if tree.body and len(tree.body.text(strip=True)) - alternative < _SHELL_CHARS:
        tree.unwrap_tags(["noscript"])
    tree.strip_tags(["noscript"])
    for anchor in reversed(tree.css(_PERMALINKS)):
        if anchor.text(strip=True) in _PERMALINK_SIGNS:
            anchor.decompose()
    rewrite_scripts(tree)
    rewrite_code_blocks(tree)

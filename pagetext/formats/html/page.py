"""An HTML page's title, text, links, author and date, and the text of a piece of HTML."""

import re
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.document.syntax import MAX_LEVEL
from pagetext.document.views import top_outline
from pagetext.formats.html.boxes import boxes_of
from pagetext.formats.html.formulas import rewrite_formulas
from pagetext.formats.html.hidden import remove_all, remove_hidden
from pagetext.formats.html.links import base_url, links_of
from pagetext.formats.html.main_text import main_text
from pagetext.formats.html.metadata import author_and_date
from pagetext.formats.html.write import write
from pagetext.html_limits import excess
from pagetext.pages import MAX_URL_CHARS, Format, NeedsAnotherReaderError, NeedsScriptsError, PageError, ParsedPage

MAX_TAGS = 1_000_000

_MAX_REFRESH_SECONDS = 10
_SHELL_CHARS = 300
_ASKS_FOR_SCRIPTS = re.compile(
    r"(enabl|turn on|requir|need|without|activ|启用|开启).{0,40}javascript"
    r"|javascript.{0,40}(enabl|disabl|requir|turned off|not available|aktiv)|^\W*loading\W*$",
    re.IGNORECASE,
)
_SCRIPT = re.compile("<script", re.IGNORECASE)
_LINE_NUMBERS = ".linenos, .lineno, td.gutter, td.rouge-gutter"
_DISCUSSION = ("DiscussionForumPosting", "QAPage")  # schema.org's types, where replies are the content
_MANUAL_GENERATORS = re.compile(
    "Antora|AsciiDoc|DocBook|Docusaurus|Docutils|Doxygen|javadoc|makeinfo|mkdocs|rustdoc|Sphinx|Starlight|VitePress",
    re.IGNORECASE,
)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']*)""", re.IGNORECASE)
_HEADING_TAG = re.compile(r"(</?h)([1-6])\b", re.IGNORECASE)


def read_html(html: str, url: str, form: Format | None, *, links: bool) -> ParsedPage:
    """Parses an HTML page. Raises PageError if it is too big, has no text, needs JavaScript or has a bad redirect."""
    if reason := excess(html, MAX_TAGS):
        raise PageError(f"the page is too big: {reason}")
    tree = LexborHTMLParser(html)
    base = base_url(tree, url)
    metas = tree.tags("meta")
    if (target := _refresh(metas, base)) and urldefrag(target).url != urldefrag(url).url:
        return ParsedPage(refresh=target)
    title = tree.css_first("title:not(svg title)")
    document = ParsedPage(title=title.text() if title else "", links=links_of(tree, base) if links else [])
    if form is None:
        return document
    document.author, document.published = author_and_date(tree, metas, url)
    is_manual, markdown = _is_generated_manual(tree), form == "markdown"
    _prepare(tree)
    body = boxes_of(tree.body, markdown=markdown) if tree.body else None
    del tree, title, metas  # frees the parser's memory
    if body:
        replies = any(name in html for name in _DISCUSSION)
        written = write(main_text(body, is_manual=is_manual, replies=replies), base, markdown=markdown)
        document.content, document.outline = written.text, top_outline(written)
    if not document.content.strip():
        kind = NeedsScriptsError if _SCRIPT.search(html) else NeedsAnotherReaderError
        raise kind("the page has no text; it may need JavaScript")
    if len(document.content) < _SHELL_CHARS and _ASKS_FOR_SCRIPTS.search(document.content):
        raise NeedsScriptsError("the page needs JavaScript")
    return document


def read_fragment(html: str, base: str, *, markdown: bool = True) -> str:
    """All the text of HTML inside another format, such as a feed's entry. Raises PageError if it is too big.

    Its headings go two levels down, to stay inside their section.
    """
    if reason := excess(html):
        raise PageError(f"some HTML in it is too big: {reason}")
    tree = LexborHTMLParser(_HEADING_TAG.sub(lambda tag: f"{tag[1]}{min(int(tag[2]) + 2, MAX_LEVEL)}", html))
    tree.strip_tags(["script", "template", "svg"])
    remove_hidden(tree)
    return write(boxes_of(tree.body, markdown=markdown), base, markdown=markdown).text if tree.body else ""


def _refresh(metas: list[LexborNode], base: str) -> str | None:
    """Where the page's meta refresh leads, if it does so soon."""
    refreshes = (each for each in metas if (each.attributes.get("http-equiv") or "").lower() == "refresh")
    node = next((each for each in refreshes if each.css_matches("meta:not(noscript meta)")), None)
    found = _REFRESH.match(node.attributes.get("content") or "") if node else None
    if not found or int(found[1]) > _MAX_REFRESH_SECONDS:
        return None
    if len(found[2]) > MAX_URL_CHARS:
        raise PageError("it redirects to an address that is too long")
    return urljoin(base, found[2].strip())


def _is_generated_manual(tree: LexborHTMLParser) -> bool:
    generators = tree.head.css("meta[name=generator i]") if tree.head else []
    return any(_MANUAL_GENERATORS.match(node.attributes.get("content") or "") for node in generators)


def _prepare(tree: LexborHTMLParser) -> None:
    """Removes what a person would not see, and rewrites formulas so that they survive as text."""
    rewrite_formulas(tree)  # first, since a formula's source is usually hidden beside its picture
    remove_all(tree, "script, template, svg")  # `strip_tags` would walk the page once for each
    alternatives = tree.css("noscript:not(noscript noscript)")
    for node in alternatives:
        remove_all(node, "style")
    remove_hidden(tree)
    remove_all(tree, _LINE_NUMBERS)
    if alternatives and tree.body:
        # Some sites put their whole content in <noscript>; on the rest it holds only warnings.
        alternative = sum(len(node.text(strip=True)) for node in tree.body.css("noscript:not(noscript noscript)"))
        if len(tree.body.text(strip=True)) - alternative >= _SHELL_CHARS:
            tree.strip_tags(["noscript"])

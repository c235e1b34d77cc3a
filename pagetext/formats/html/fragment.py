"""A piece of HTML inside another format, such as a feed's entry or a notebook's output."""

import re

from selectolax.lexbor import LexborHTMLParser

from pagetext.document.syntax import MAX_LEVEL
from pagetext.formats.html.boxes import boxes_of
from pagetext.formats.html.hidden import remove_hidden
from pagetext.formats.html.write import write
from pagetext.html_limits import excess
from pagetext.pages import PageError

_HEADING_TAG = re.compile(r"(</?h)([1-6])\b", re.IGNORECASE)


def read_fragment(html: str, base: str, *, markdown: bool = True) -> str:
    """All of its text. Its headings go two levels down, to stay inside their section. Raises PageError if too big."""
    if reason := excess(html):
        raise PageError(f"some HTML in it is too big: {reason}")
    tree = LexborHTMLParser(_HEADING_TAG.sub(lambda tag: f"{tag[1]}{min(int(tag[2]) + 2, MAX_LEVEL)}", html))
    tree.strip_tags(["script", "template", "svg"])
    remove_hidden(tree)
    tree.strip_tags(["style"])
    return write(boxes_of(tree.body, markdown=markdown), base, markdown=markdown).text if tree.body else ""

"""The date that a page shows beside its headline."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.dates import dates_in

_MAX_ELEMENTS = 120  # on each side of the headline
_MAX_LINE_CHARS = 160
_DATE_OR_BYLINE = re.compile(r"date|publish|posted|byline|author|meta(?![a-z])", re.IGNORECASE)
_OTHER_DATE = re.compile(r"updat|modif|edited|event|deadline|picker|example|comment|related", re.IGNORECASE)
_OTHER_CONTENT = ("pre", "table", "dl", "article")  # the last is a teaser, if it comes after the headline
_HEADINGS = ("h2", "h3", "h4")


def byline_dates(tree: LexborHTMLParser) -> Iterator[str]:
    """The dates of short elements that are marked as a date or a byline, between the headline and the text."""
    if not (headline := tree.css_first("h1:not(:has(img, svg))")):  # one with a picture is the site's logo
        return
    for nodes in (_after(headline), _before(headline)):
        for node in islice(nodes, _MAX_ELEMENTS):
            if _ends_the_head(node):
                break
            yield from _dates(node)


def _after(node: LexborNode | None) -> Iterator[LexborNode]:
    while node and node.tag != "body":
        if node.next:
            node = node.next
            yield from node.traverse() if node.is_element_node else ()
        else:
            node = node.parent


def _before(headline: LexborNode) -> Iterator[LexborNode]:
    """Only the headline's siblings: a date further up may be today's, in the site's masthead."""
    node = headline
    while headline.parent and headline.parent.tag != "body" and node.prev:
        node = node.prev
        yield from node.traverse() if node.is_element_node else ()


def _ends_the_head(node: LexborNode) -> bool:
    if node.tag in _HEADINGS:
        return node.css_first("a[href]") is not None  # a teaser's, or a section's with its permalink
    return node.tag in _OTHER_CONTENT or (node.tag == "p" and len(node.text(strip=True)) > 2 * _MAX_LINE_CHARS)


def _dates(node: LexborNode) -> Iterator[str]:
    names, parent = node.attributes.get("class") or "", node.parent
    if not parent or not (node.tag == "time" or _DATE_OR_BYLINE.search(names)):
        return
    in_a_sentence = parent.tag in ("p", "li") and parent.text(deep=False, strip=True).endswith(".")
    line = " ".join(node.text(separator=" ").split())
    around = f"{names} {parent.attributes.get('class')} {parent.text(deep=False)} {line}"
    if len(line) <= _MAX_LINE_CHARS and not in_a_sentence and not _OTHER_DATE.search(around):
        yield from dates_in(node.attributes.get("datetime") or line)

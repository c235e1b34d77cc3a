"""Chooses a page's main text, with trafilatura, and checks that its code, tables and formulas came through."""

import re

import trafilatura
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.formats.render import Renderer

_MAIN = ("main, [role=main]", "article")
_AROUND_THE_TEXT = "nav, footer, [role=navigation], [role=search], [role=contentinfo], [role=complementary]"
_NOT_A_WORD = re.compile(r"\]\(http[^\s)]*\)|[\W_]+")
_MANUAL_GENERATORS = re.compile(
    "Antora|AsciiDoc|DocBook|Docusaurus|Docutils|Doxygen|javadoc|mkdocs|rustdoc|Sphinx|Starlight|VitePress",
    re.IGNORECASE,
)
_SHORT_CHARS = 300
_MIN_SHARE_OF_REGION = 0.7


def choose_main_text(tree: LexborHTMLParser, html: str, base: str, *, markdown: bool, replies: bool) -> str:
    """The page's main text, which may be empty. `html` is the tree's source; `replies` keeps readers' comments."""
    form = "markdown" if markdown else "txt"
    text = ""
    if not _is_generated_manual(tree):
        found = trafilatura.extract(
            html, base, output_format=form, include_links=markdown, include_comments=replies, fast=True
        )
        text = found or ""
    if (region := _region(tree)) is None:
        return text
    for node in reversed(region.css(_AROUND_THE_TEXT)):
        if node.css_first("main, article") is None:  # an unclosed nav or footer holds the rest of the page
            node.decompose()
    # Trafilatura is tuned for news: in a manual, it takes a list of signatures or a table of links for a menu.
    if len(text) < _SHORT_CHARS or _is_manual(region, text) or _loses_structure(region, text, markdown):
        return Renderer(base, markdown=markdown).render(region) or text
    return text


def _region(tree: LexborHTMLParser) -> LexborNode | None:
    """The element that the page marks as its content, or else its body."""
    marked = (found[0] for selector in _MAIN if len(found := tree.css(selector)) == 1)
    return next((node for node in marked if len(node.text(strip=True)) >= _SHORT_CHARS), tree.body)


def _is_generated_manual(tree: LexborHTMLParser) -> bool:
    generators = (node.attributes.get("content") or "" for node in tree.css("meta[name=generator]"))
    is_sphinx_index = tree.css_first(".toctree-wrapper") is not None
    return is_sphinx_index or any(map(_MANUAL_GENERATORS.match, generators))


def _is_manual(region: LexborNode, text: str) -> bool:
    """Whether the region has code or formulas, and trafilatura's `text` kept most of it anyway.

    Trimming such a region can lose more than it saves.
    """
    if region.css_first("pre, code, tex") is None:
        return False
    return len(_words(text)) > _MIN_SHARE_OF_REGION * len(_words(region.text()))


def _loses_structure(region: LexborNode, text: str, markdown: bool) -> bool:
    if not (found := region.css("pre, tex, table")):
        return False
    lines, words = {line.strip() for line in text.splitlines()}, _words(text)
    if markdown and text.count("```") < 2 * sum(node.tag == "pre" and bool(node.text()) for node in found):
        return True
    for node in found:
        if node.tag == "pre":
            lost = not lines.issuperset(filter(None, map(str.strip, node.text().splitlines())))
        elif node.tag == "tex":
            lost = node.text().strip()[2:-2] not in text
        else:
            lost = region.tag != "body" and node.css_first("th") is not None and _words(node.text()) not in words
        if lost:
            return True
    return False


def _words(text: str) -> str:
    return _NOT_A_WORD.sub("", text)

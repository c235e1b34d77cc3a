"""Walks a parsed page once, into a tree of boxes: its block elements, with their inline content as text."""

import re
import sys
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagetext.document.syntax import inline_code
from pagetext.formats.html.code_blocks import code_of, is_styled_as_code
from pagetext.formats.html.formulas import script_text
from pagetext.pages import MAX_URL_CHARS

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
ADDRESS = "\0"  # stands on both sides of a link's address until that is resolved; the parser lets none into text

_TITLES = HEADINGS | {"dt"}
_BLOCKS = _TITLES | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main", "menu", "nav"),
    *("ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
_SKIPPED = frozenset({"-comment", "select", "textarea", "iframe", "object", "audio", "video", "dialog", "title", "img"})
# Italics get no mark: in a manual they are parameters, and `*` beside those reads as code.
_MARKS = {"b": "**", "strong": "**", "del": "~~", "s": "~~"}
_CODE = frozenset({"code", "samp", "tt"})
_PERMALINK_SIGNS = frozenset({"¶", "§", "#", "🔗", "", "\u200b", "\uf0c1"})
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z\d+.-]*:", re.IGNORECASE)
_BREAK = "\ud800"  # a <br>, while spaces are collapsed; parsed text holds no lone surrogate
_MAX_DEPTH = 250

Attributes = dict[str, str | None]
_NO_ATTRIBUTES: Attributes = {}
_NO_CHILDREN: list["Box"] = []
_NO_ANCHORS: list[str] = []


class Box:
    """A block element. A box with the tag `text` is a run of inline content, and only that and `pre` have `text`."""

    __slots__ = ("anchors", "attributes", "chars", "children", "code", "link_chars", "tag", "text", "worth")

    def __init__(self, tag: str, attributes: Attributes, text: str = "") -> None:
        self.tag, self.attributes, self.text = tag, attributes, text
        # A long manual has a million boxes, so those that stay empty share their lists.
        self.children: list[Box] = _NO_CHILDREN if text else []
        self.anchors: list[str] = _NO_ANCHORS  # of a heading or term: the fragments that lead to it, the best first
        self.chars = self.link_chars = 0  # as a reader sees them
        self.code = 0  # how many pieces of code and formulas it holds
        self.worth = 0.0  # for choosing the main text

    def descendants(self) -> Iterator["Box"]:
        pending = self.children[::-1]
        while pending:
            yield (box := pending.pop())
            pending += box.children[::-1]


def boxes_of(body: LexborNode, *, markdown: bool) -> Box:
    return _Walk(markdown).run(body)


class _Walk:
    def __init__(self, markdown: bool) -> None:
        self._markdown = self._marks = markdown
        self._box = Box("", {})
        self._title: Box | None = None  # the heading or term that is being read
        self._pieces: list[str] = []  # the inline content since the last block
        self._markup = self._link_chars = self._code = 0  # counts for those pieces
        self._in_link = False
        self._by_class: dict[str | None, Attributes] = {}  # to share, where there is no other attribute
        self._anchors: list[str] = []  # the fragments since the last text

    def run(self, body: LexborNode) -> Box:
        self._block(body, "body", 0)
        return self._box.children[0] if self._box.children else self._box

    def _children(self, parent: LexborNode, depth: int) -> None:
        if depth > _MAX_DEPTH:
            self._pieces.append(parent.text(separator=" "))
            return
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                # Most texts are only the space between two blocks.
                if (text := node.text_content) and (self._pieces or not text.isspace()):
                    self._pieces.append(text)
            elif tag in _BLOCKS:
                self._block(node, tag, depth + 1)
            elif tag == "a":
                self._link(node, depth + 1)
            elif tag in _CODE:
                self._inline_code(node, depth + 1)
            elif tag not in _SKIPPED:
                self._inline(node, tag, depth + 1)

    def _block(self, node: LexborNode, tag: str, depth: int) -> None:
        if self._pieces:
            self._end_text()
        attributes = node.attributes
        if tag == "pre" or (tag == "div" and attributes and is_styled_as_code(node, attributes)):
            self._code_block(node)
            return
        if len(attributes) == ("class" in attributes):
            attributes = self._by_class.setdefault(attributes.get("class"), attributes)
        parent, box = self._box, Box(sys.intern(tag), attributes)
        self._box = box
        if tag in _TITLES and not self._title:
            self._read_title(node, box, depth)
        else:
            if name := attributes.get("id"):
                self._anchors = [name]
            self._children(node, depth)
            if self._pieces:
                self._end_text()
        self._box = parent
        if box.children or tag in ("td", "th", "tr", "dd"):
            self._add(box)

    def _read_title(self, node: LexborNode, box: Box, depth: int) -> None:
        before, self._anchors = self._anchors[:3], []
        self._title, self._marks = box, False
        box.anchors = [name] if (name := box.attributes.get("id")) else []
        self._children(node, depth)
        self._end_text()
        self._title, self._marks = None, self._markdown
        box.anchors += before

    def _add(self, box: Box) -> None:
        parent = self._box
        parent.children.append(box)
        parent.chars += box.chars
        parent.link_chars += box.link_chars
        parent.code += box.code

    def _end_text(self) -> None:
        text = " ".join("".join(self._pieces).split())
        self._pieces = []
        if _BREAK in text:
            text = "\n".join(filter(None, map(str.strip, text.split(_BREAK))))
        if text:
            box = Box("text", _NO_ATTRIBUTES, text)
            box.chars, box.code = max(1, len(text) - self._markup), self._code
            box.link_chars = box.chars if self._in_link else min(box.chars, self._link_chars)
            self._add(box)
            self._anchors = []
        self._markup = self._link_chars = self._code = 0

    def _code_block(self, node: LexborNode) -> None:
        text, language = code_of(node)
        if text:
            box = Box("pre", {"lang": language}, text)
            box.chars, box.code = len(text), 1
            self._add(box)
            self._anchors = []

    def _inline_code(self, node: LexborNode, depth: int) -> None:
        first = node.first_child
        if first is not None and (first.next is not None or first.tag != "-text") and node.css_first("br, pre"):
            if node.css_first("pre") or self._title or node.tag != "code":
                self._children(node, depth)
            else:
                self._end_text()
                self._code_block(node)
            return
        text = node.text()
        self._code += 1
        if self._marks and (core := text.strip()):
            text = text.replace(core, inline_code(core), 1)
            self._markup += 2
        self._pieces.append(text)

    def _inline(self, node: LexborNode, tag: str, depth: int) -> None:
        pieces = self._pieces
        if tag == "br":
            pieces.append(_BREAK)
        elif tag in ("sup", "sub") and (text := script_text(node)):
            pieces.append(text)
        elif tag == "tex":
            self._formula(node.text())
        elif tag == "button" and not self._title:  # in a heading, it is the title of a folding section
            return
        elif tag == "span" and (self._title or node.first_child is None) and (name := node.id):
            self._anchor(name)
            self._children(node, depth)
        else:
            at = len(pieces)
            self._children(node, depth)
            if self._marks and tag in _MARKS and pieces is self._pieces:
                text, mark = "".join(pieces[at:]), _MARKS[tag]
                if mark[0] not in text:
                    self._wrap(at, text, mark, mark)

    def _formula(self, text: str) -> None:
        self._code += 1
        if self._markdown and (tex := text.strip()):
            text = _BREAK.join(("", "$$", tex[2:-2], "$$", "")) if tex.startswith("\\[") else f"${tex[2:-2]}$"
        self._pieces.append(text)

    def _link(self, node: LexborNode, depth: int) -> None:
        attributes = node.attributes
        address = (attributes.get("href") or "").strip()
        if (name := attributes.get("id") or attributes.get("name")) and (self._title or not address):
            self._anchor(name)
        if not address:
            self._children(node, depth)
            return
        if self._title and node.text() == "[source]":  # Sphinx's link beside a signature
            return
        if "#" in address and (self._title or address[0] == "#") and self._is_permalink(node, attributes, address):
            return
        pieces, at, markup, was_in_link = self._pieces, len(self._pieces), self._markup, self._in_link
        if at and node.first_child is not None and node.first_child.tag in _BLOCKS:
            self._end_text()
            pieces, at, markup = self._pieces, 0, 0
        self._in_link = True
        self._children(node, depth)
        self._in_link = was_in_link
        if pieces is not self._pieces:
            return
        text = "".join(pieces[at:])
        if not (self._title and address[0] == "#"):
            self._link_chars += len(text.strip()) - (self._markup - markup)
        if self._marks and address[0] != "#" and len(address) <= MAX_URL_CHARS and not _OTHER_SCHEME.match(address):
            self._wrap(at, text, "[", f"]({ADDRESS}{'%20'.join(address.split())}{ADDRESS})")

    def _is_permalink(self, node: LexborNode, attributes: Attributes, address: str) -> bool:
        """Whether the link is only a sign, such as ¶. In a heading, it gives that heading's best fragment."""
        text = node.text(strip=True)
        if self._title and text in _PERMALINK_SIGNS and node.css_first("img") is None:
            self._title.anchors.insert(0, address.partition("#")[2])
        return text in _PERMALINK_SIGNS or attributes.get("aria-hidden") == "true"

    def _anchor(self, name: str) -> None:
        (self._title.anchors if self._title else self._anchors).append(name)

    def _wrap(self, at: int, text: str, before: str, after: str) -> None:
        if (core := text.strip(f" \t\r\n\xa0{_BREAK}")) and not core.isspace():
            self._pieces[at:] = [text.replace(core, f"{before}{core}{after}", 1)]
            self._markup += len(before) + len(after)

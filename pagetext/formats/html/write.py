"""Writes boxes as Markdown or plain text."""

import re
from collections.abc import Iterable
from itertools import accumulate
from urllib.parse import unquote

from pagetext.document.markdown import HeadingLine, parse, sections_of
from pagetext.document.model import Document
from pagetext.document.syntax import CONTINUED, MAX_LEVEL, fenced, heading, inline_code, read_heading
from pagetext.formats.html.boxes import ADDRESS, HEADINGS, Box
from pagetext.formats.html.links import Resolver
from pagetext.formats.html.tables import Shape, grid_of, rows_of, shape_of

_MAX_TITLE_CHARS = 700
_MAX_FRAGMENTS = 3
_MAX_FRAGMENT_CHARS = 80
_MAX_NESTING = 12
_GENERATED_ID = re.compile(r"(?:id[mp]?-?|index-|ix)[\d.]+$|index-|[a-z]{3}[A-Z]{2}$")
_ASIDES = frozenset({"note", "warning", "admonition", "sidebar", "callout", "tip", "caution", "important"})
_LOOKS_LIKE_MARKUP = re.compile(r"^(?=#{1,6}(?: |$)|```+[^`]*$|~~~|>|[=*-]+$|\[Page \d+\]$)", re.MULTILINE)
_MARKUP_IN_A_TITLE = re.compile(r"[`*\\]|\]\(|[#}]$")

_Path = list[tuple[int, str]]


def write(box: Box, base: str, *, markdown: bool) -> Document:
    """The text, with the sections that its Markdown has. They do not list their blocks."""
    writer = _Writer(base, markdown)
    writer.write(box)
    gap = "\n\n" if markdown else "\n"
    text = gap.join(writer.blocks)
    if len(writer.blocks) == 1 and text.startswith("```"):  # a source file, whose sections are in its code
        return parse(text)
    starts = list(accumulate((len(block) + len(gap) for block in writer.blocks), initial=0))
    return Document(text, sections_of([(level, starts[at], line) for level, at, line in writer.headings], len(text)))


class _Writer:
    def __init__(self, base: str, markdown: bool) -> None:
        self.blocks: list[str] = []
        self.headings: list[HeadingLine] = []  # each starts at the block with that index
        self._resolve, self._markdown = Resolver(base), markdown
        self._open: _Path = []  # the level and title of each section that the next block is in
        self._least_level = 1  # a heading inside a definition stays under its term
        self._left_a_section = False  # so the next block must say which section it belongs to
        # The path to the last term with no definition, and that of its parent.
        self._bare_term: tuple[_Path, _Path] | None = None
        self._nesting = 0  # of list items, quotations and cells, where Markdown has no sections

    def write(self, box: Box) -> None:
        tag = box.tag
        if tag == "text":
            self._paragraph(self._with_addresses(box.text))
        elif tag == "pre":
            self._add(fenced(box.text, box.attributes["lang"] or "") if self._markdown else box.text)
        elif tag in HEADINGS:
            self._heading(max(int(tag[1]), self._least_level), [box])
        elif tag == "dl":
            self._definitions(box)
        elif tag == "table":
            self._table(box)
        elif tag in ("ul", "ol") and self._nesting < _MAX_NESTING and not _holds_sections(box):
            start = (box.attributes.get("start") or "")[:9]
            first = int(start) if start.isdecimal() else 1
            self._list(("\n".join(self._nested(item)) for item in box.children), first if tag == "ol" else None)
        elif tag == "blockquote" and self._nesting < _MAX_NESTING and not _holds_sections(box):
            self._quote(self._nested(*box.children))
        else:
            self._container(box)

    def _container(self, box: Box) -> None:
        outer, least = self._open, self._least_level
        is_aside = box.tag == "aside" or not _ASIDES.isdisjoint((box.attributes.get("class") or "").split())
        if is_aside and outer:  # its heading, such as "Note", does not end the section that it stands in
            self._least_level = max(least, outer[-1][0] + 1)
        for child in box.children:
            self.write(child)
        self._least_level = least
        if (is_aside or box.tag in ("section", "details")) and outer and self._open[: len(outer)] == outer:
            self._close_to(outer)

    def _add(self, block: str) -> None:
        if self._left_a_section and not self._nesting:
            level, title = self._open[-1] if self._open else (1, "")
            self._add_heading(level, heading(level, f"{title} {CONTINUED}".lstrip()))
        self.blocks.append(block)

    def _add_heading(self, level: int, line: str, plain: str = "") -> None:
        self.headings.append((level, len(self.blocks), line))
        self._left_a_section = False
        if block := line if self._markdown else plain:
            self.blocks.append(block)

    def _paragraph(self, text: str) -> None:
        if self._markdown and (text[0] in "#`~>=*-[" or "\n" in text):
            text = _LOOKS_LIKE_MARKUP.sub(r"\\", text)
        self._add(text)

    def _quote(self, blocks: list[str]) -> None:
        if self._markdown:
            self._add("> " + "\n\n".join(blocks).replace("\n", "\n> "))
        elif blocks:
            self._add("\n".join(blocks))

    def _with_addresses(self, text: str) -> str:
        if ADDRESS not in text:
            return text
        parts = text.split(ADDRESS)
        parts[1::2] = map(self._resolve, parts[1::2])
        return "".join(parts)

    def _nested(self, *boxes: Box) -> list[str]:
        outer, self.blocks = self.blocks, []
        self._nesting += 1
        for box in boxes:
            self.write(box)
        self._nesting -= 1
        inner, self.blocks = self.blocks, outer
        return inner

    def _line(self, box: Box) -> str:
        return self._with_addresses(" ".join(" ".join(each.text for each in box.descendants()).split()))

    def _heading(self, level: int, boxes: list[Box]) -> None:
        if not (title := ", ".join(filter(None, map(self._line, boxes)))):
            return
        if self._nesting or len(title) > _MAX_TITLE_CHARS:
            self._paragraph(title)
            return
        plain = title
        if _MARKUP_IN_A_TITLE.search(title) and read_heading(f"# {title}") != (title, ()):
            title = inline_code(title)
        level = min(level, MAX_LEVEL)
        if self._left_a_section and self._open and level > self._open[-1][0] + 1:
            level = self._open[-1][0] + 1  # or it would be read as a part of the section that has ended
        self._open = [*(each for each in self._open if each[0] < level), (level, title)]
        self._add_heading(level, heading(level, title, _fragments(boxes)), plain)

    def _definitions(self, box: Box) -> None:
        """Writes each term as a heading over its definition. Terms in a row share one."""
        if self._bare_term and self._open is self._bare_term[0]:  # its neighbour, and not a part of it
            self._close_to(self._bare_term[1])
        outer, least = self._open, self._least_level
        level = outer[-1][0] + 1 if outer else 2
        is_fields = "field-list" in (box.attributes.get("class") or "")  # Sphinx's "Parameters" and "Returns"
        terms: list[Box] = []
        for child in (each for part in box.children for each in (part.children if part.tag == "div" else [part])):
            if child.tag == "dt":
                terms.append(child)
                continue
            if terms:
                self._close_to(outer)
            if terms and (is_fields or self._line(terms[-1]).endswith(":")):
                self._paragraph(", ".join(map(self._line, terms)).rstrip(":") + ":")
            elif terms and child.children and sum(term.chars + 2 for term in terms) <= _MAX_TITLE_CHARS:
                self._heading(level, terms)
            else:
                for term in terms:
                    self._heading(level, [term])
            terms, self._least_level = [], level + 1
            self.write(child)
        self._least_level = least
        for term in terms:  # with no definition, as in a table of contents
            if term.anchors and not term.link_chars:
                self._heading(level, [term])
            else:
                self._close_to(outer)
                self.write(term)
        # What follows a term with an empty definition is that definition.
        if box.children and box.children[-1].children and not terms:
            self._close_to(outer)
        else:
            self._bare_term = self._open, outer

    def _close_to(self, outer: _Path) -> None:
        if self._open != outer:
            self._open, self._left_a_section = outer, True

    def _list(self, items: Iterable[str], first: int | None = None) -> None:
        lines = []
        for number, item in enumerate(filter(None, items), first or 0):
            marker = "- " if first is None else f"{number}. "
            lines.append(marker + item.replace("\n", "\n" + " " * len(marker)))
        if lines:
            self._add("\n".join(lines))

    def _table(self, table: Box) -> None:
        rows = rows_of(table)
        for caption in table.children:
            if caption.tag == "caption":
                self.write(caption)
        shape = shape_of(table, rows) if self._nesting < _MAX_NESTING else Shape.LAYOUT
        if shape is Shape.LAYOUT:
            for row in rows:
                self.write(row)
        elif shape is Shape.ENTRIES:
            self._list("\n".join(self._nested(row)) for row in rows)
        elif shape is Shape.FIELDS:
            pairs = (row.children for row in rows)
            self._list(f"{self._line(name).rstrip(':')}: " + self._value(value) for name, value in pairs)
        elif grid := grid_of(rows, lambda cell: self._line(cell).replace("|", "\\|")):
            if self._markdown:
                grid.insert(1, ["---"] * len(grid[0]))
            self._add("\n".join(f"| {' | '.join(cells)} |" for cells in grid))

    def _value(self, cell: Box) -> str:
        text = "\n".join(self._nested(cell))
        return f"\n{text}" if text.startswith(("```", "- ", "| ")) else text


def _holds_sections(box: Box) -> bool:
    """Whether a list or quotation only lays out headings and what stands under them."""
    for child in box.children:
        for _ in range(3):
            if child.tag in HEADINGS or (child.tag == "dl" and box.tag == "blockquote"):
                return True
            child = child.children[0] if child.children else child
    return False


def _fragments(boxes: list[Box]) -> list[str]:
    names = (unquote(name).removeprefix("user-content-") for box in boxes for name in box.anchors)
    usable = [name for name in dict.fromkeys(names) if 0 < len(name) <= _MAX_FRAGMENT_CHARS]
    chosen = [name for name in usable if not _GENERATED_ID.match(name)] or usable[:1]
    return chosen[: _MAX_FRAGMENTS * min(len(boxes), 3)]

"""Writes all of an element's text as Markdown or plain text, in one pass, without picking out the main text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from pagetext.formats.links import MAX_URL_CHARS

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
_ANY_BLOCK = ", ".join(sorted(_BLOCKS))
_SKIPPED = frozenset({"button", "select", "textarea", "iframe", "object", "audio", "video", "dialog", "title"})
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~"}
_SPACES = re.compile(r"\s+")
_TICKS = re.compile("`+")
_MAX_DEPTH = 100
_MAX_SPAN = 20


class Renderer:
    def __init__(self, base: str, *, markdown: bool) -> None:
        self._base, self._markdown = base, markdown
        self._gap = "\n\n" if markdown else "\n"

    def render(self, node: LexborNode) -> str:
        return self._gap.join(self._blocks(node, 0))

    def _blocks(self, parent: LexborNode, depth: int) -> list[str]:
        if depth > _MAX_DEPTH:
            return _paragraph([_SPACES.sub(" ", parent.text(separator=" "))])
        blocks: list[str] = []
        inline: list[str] = []
        for node in parent.iter(include_text=True):
            if node.tag in _SKIPPED:
                continue
            if node.tag in _BLOCKS or (node.is_element_node and _holds_blocks(node)):
                blocks += [*_paragraph(inline), *filter(None, self._block(node, depth + 1))]
                inline.clear()
            else:
                inline.append(self._inline(node, depth + 1))
        return blocks + _paragraph(inline)

    def _block(self, node: LexborNode, depth: int) -> list[str]:
        if node.tag == "pre":
            return [self._code(node)]
        if node.tag in ("ul", "ol"):
            return [self._list(node, depth)]
        if node.tag == "table" and len(node.css("table")) == 1 and not node.css_first("pre, h1, h2, h3"):
            return self._table(node, depth)
        blocks = self._blocks(node, depth)
        if self._markdown and blocks and node.tag in _HEADINGS:
            return [f"{'#' * int(node.tag[1])} {_one_line(blocks)}"]
        if self._markdown and blocks and node.tag == "blockquote":
            return ["> " + self._gap.join(blocks).replace("\n", "\n> ")]
        return blocks

    def _code(self, node: LexborNode) -> str:
        if not (text := node.text()) or not self._markdown:
            return text
        language = (code.attributes.get("class") or "") if (code := node.css_first("code")) else ""
        fence = "`" * max(3, _longest_ticks(text) + 1)
        return f"{fence}{language.removeprefix('language-')}\n{text}\n{fence}"

    def _list(self, node: LexborNode, depth: int) -> str:
        start = (node.attributes.get("start") or "")[:9]
        items = filter(None, ("\n".join(self._block(item, depth + 1)) for item in node.iter() if item.is_element_node))
        lines = []
        for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
            marker = f"{number}. " if node.tag == "ol" else "- "
            lines.append(marker + item.replace("\n", "\n" + " " * len(marker)))
        return "\n".join(lines) or self._gap.join(self._blocks(node, depth))

    def _table(self, table: LexborNode, depth: int) -> list[str]:
        rows: list[list[str]] = []
        covered: dict[int, int] = {}  # by column, the first row below a cell that spans rows
        for number, row in enumerate(table.css("tr")):
            cells: list[str] = []
            for cell in (each for each in row.iter() if each.tag in ("td", "th")):
                while covered.get(len(cells), 0) > number:
                    cells.append("")
                covered[len(cells)] = number + _span(cell, "rowspan")
                cells.append(_one_line(self._blocks(cell, depth + 1)).replace("|", "\\|"))
                cells += [""] * (_span(cell, "colspan") - 1)
            if any(cells):
                rows.append(cells)
        if rows and self._markdown:
            width = max(map(len, rows))
            rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
        captions = [_one_line(self._blocks(caption, depth + 1)) for caption in table.css("caption")]
        return [*captions, "\n".join(f"| {' | '.join(cells)} |" for cells in rows)]

    def _inline(self, node: LexborNode, depth: int) -> str:
        if node.tag == "br":
            return "\n"
        if not (node.is_text_node or node.is_element_node) or node.tag in _SKIPPED:
            return ""
        if node.tag == "tex" and self._markdown and (tex := node.text().strip()):
            return f"\n$$\n{tex[2:-2]}\n$$\n" if tex.startswith("\\[") else f"${tex[2:-2]}$"
        if node.is_text_node or node.tag == "code" or depth > _MAX_DEPTH:
            text = _SPACES.sub(" ", node.text())
        else:
            text = "".join(self._inline(child, depth + 1) for child in node.iter(include_text=True))
        if not (self._markdown and node.is_element_node and (core := text.strip())):
            return text
        return text.replace(core, self._marked(node, core), 1)

    def _marked(self, node: LexborNode, text: str) -> str:
        if node.tag == "code":
            ticks = "`" * (_longest_ticks(text) + 1)
            return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
        address = (node.attributes.get("href") or "").strip() if node.tag == "a" else ""
        if address and not address.startswith("#"):
            with suppress(ValueError):
                target = urljoin(self._base, address).replace(" ", "%20")
                if target.startswith(("http://", "https://")) and len(target) <= MAX_URL_CHARS:
                    return f"[{text}]({target})"
        mark = _MARKS.get(node.tag or "", "")
        return f"{mark}{text}{mark}"


def _holds_blocks(node: LexborNode) -> bool:
    return any(child.is_element_node for child in node.iter()) and node.css_first(_ANY_BLOCK) is not None


def _paragraph(pieces: list[str]) -> list[str]:
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return [text] if (text := "\n".join(filter(None, lines))) else []


def _one_line(blocks: Iterable[str]) -> str:
    return " ".join(" ".join(blocks).split())


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)


def _span(cell: LexborNode, name: str) -> int:
    span = (cell.attributes.get(name) or "")[:3]
    return min(int(span), _MAX_SPAN) if span.isdecimal() else 1

"""Finds the blocks of Markdown or plain text: headings, page marks, code, tables, lists and the prose between."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

Kind = Literal["prose", "heading", "page", "code", "table", "list"]

BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_RULE = r"[ \t]*+\|?+[ \t]*+:?-++:?[ \t]*+\|[-:| \t]*+\r?(?=\n|\Z)"  # the line under a table's header
_END = r"[ \t\r]*+(?=\n|\Z)"
# Every quantifier is bounded or possessive, so a line is read a fixed number of times whatever it holds.
_OPENING = re.compile(
    rf"""\n(?:
        (?P<heading>[ ]{{0,3}}\#{{1,6}}[ \t][^\n]{{1,300}}+(?=\n|\Z))
      | (?P<page>\[Page[ ]\d{{1,6}}\]{_END})
      | (?P<code>[ \t]{{0,12}}(?:`{{3,20}}+[^`\n]{{0,100}}+|~{{3,20}}+[^~\n]{{0,100}}+)(?=\n|\Z))
      | (?P<table>[ ]{{0,3}}\|)
      | (?P<list>[ ]{{0,3}}{BULLET})
      | (?P<rule>(?=[-: ]){_RULE})
      | (?P<underline>(?:={{3,}}+|-{{3,}}+){_END})
    )""",
    re.VERBOSE,
)
_TABLE_END = re.compile(r"\n(?![^\n|]*+\||…\n\|)|\n(?=\#{1,6} |```)")
_LIST_END = re.compile(rf"\n(?![ \t\r]*+\n|[ \t]*+{BULLET}|[ \t]++(?!```|~~~)|(?<=\S\n)[a-z])")
_FENCE = re.compile(r"`+|~+")
_CLOSING = re.compile(rf"\n[ \t]*+(`{{3,}}+|~{{3,}}+){_END}")
TABLE_HEADER = re.compile(rf"[^\n]*+\n{_RULE}")
_MAX_UNDERLINED_CHARS = 120


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    closed: bool = False  # code whose last line is its closing fence


def blocks(text: str) -> Iterator[Block]:
    """Yields the text's blocks in order. Only whitespace lies between them."""
    # With a newline in front, the first line is like any other, and a match starts where its line does in `text`.
    padded, done = f"\n{text}", 0
    while found := _OPENING.search(padded, done):
        block = _block(text, found, done)
        if block.start > done:
            yield Block("prose", done, block.start)
        yield block
        done = block.end
    if done < len(text):
        yield Block("prose", done, len(text))


def _block(text: str, opening: re.Match[str], done: int) -> Block:
    kind, start, end = opening.lastgroup, opening.start(), opening.end() - 1
    if kind == "code":
        fence = _FENCE.findall(opening[0])[0]
        for closing in _CLOSING.finditer(text, end):
            if closing[1].startswith(fence):
                return Block("code", start, closing.end(), closed=True)
        return Block("code", start, len(text))
    if kind in ("rule", "underline"):
        # A table's header rule or a heading's underline belongs to the line above it.
        above = max(done, text.rfind("\n", done, max(done, start - 1)) + 1)
        line = text[above:start].strip()
        if kind == "rule" and "|" in line:
            return Block("table", above, _end(_TABLE_END, text, end))
        stands_alone = above - done <= 1 or text.endswith(("\n\n", "\n\r\n"), 0, above)
        if kind == "underline" and stands_alone and 0 < len(line) <= _MAX_UNDERLINED_CHARS:
            return Block("heading", above, end)
        return Block("prose", start, end)
    if kind in ("table", "list"):
        end = _end(_TABLE_END if kind == "table" else _LIST_END, text, end)
    return Block(cast(Kind, kind), start, end)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.start() if (found := pattern.search(text, start)) else len(text)

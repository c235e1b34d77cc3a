"""Splits Markdown or plain text into passages: verbatim slices, each with its context, such as its headings."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from pagetext.ranking.blocks import BULLET, TABLE_HEADER, Block, blocks
from pagetext.ranking.sentences import GAP, Span, at_pauses, between, joined, sentences, without_gap_marks

MAX_BLOCK_CHARS = 1200  # a longer table, list or piece of code is cut
MAX_SENTENCE_CHARS = 400
MIN_PASSAGE_CHARS = 40
MAX_PASSAGES = 40_000  # beyond this many, the rest of a text is cut without regard to its structure

_LINE = re.compile(r"\n")
_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*+\n)++")
_ITEM = re.compile(rf"\n(?=[ ]?{BULLET})")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")


class Label(NamedTuple):
    """Context to show with a passage: a heading, a page mark, a table's header or a code fence."""

    kind: Literal["heading", "page", "header", "fence"]
    start: int
    end: int


class Passage(NamedTuple):
    start: int
    end: int
    # Its page mark, its headings from the outermost in, and the header or fences of the block that it was cut from.
    labels: tuple[Label, ...]


def split(text: str, longest: int = MAX_BLOCK_CHARS) -> list[Passage]:
    """Splits the text into passages of at most `longest` characters, in order.

    Together, the passages and their labels cover all the text except whitespace and gap marks (ellipses).
    """
    shortest = min(longest // 8, MIN_PASSAGE_CHARS) + 2 * len(text) // MAX_PASSAGES
    passages: list[Passage] = []
    outline, was_cut = _Outline(text), GAP in text
    for count, block in enumerate(blocks(text)):
        if max(count, len(passages)) > MAX_PASSAGES:
            passages += outline.close(0)
            return passages + [Passage(*span, ()) for span in at_pauses(text, block.start, len(text), longest)]
        if block.kind in ("heading", "page"):
            passages += outline.open(block)
            continue
        spans, own = _cut(text, block, shortest, longest)
        if spans := list(without_gap_marks(text, spans) if was_cut else spans):
            labels = outline.use() + own
            passages += [Passage(start, end, labels) for start, end in spans]
    return sorted(passages + outline.close(0))


def heading_text(line: str) -> str:
    """A heading or page mark without its markup."""
    line = _LINK.sub(r"\1", line.strip().partition("\n")[0])
    return " ".join(re.sub(r"^#+ |\s#+$|[¶\u200b]|\*\*|^\[(?=Page \d+\]$)|(?<=\d)\]$", " ", line).split())


class _Outline:
    """Tracks the current page mark and headings while a text is split."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._page: tuple[Label, ...] = ()
        self._headings: list[tuple[int, Label]] = []
        self._unused: set[Label] = set()

    def use(self) -> tuple[Label, ...]:
        self._unused.clear()
        return self._page + tuple(label for _, label in self._headings)

    def open(self, block: Block) -> list[Passage]:
        """Starts a section or page. Returns, as passages, the headings or page marks of any empty ones that it ends."""
        line = self._text[block.start : block.end].rstrip()
        start, end = block.start + len(line) - len(line.lstrip()), block.start + len(line)
        if block.kind == "page":
            empty = [Passage(page.start, page.end, ()) for page in self._page if page in self._unused]
            self._page = (label := Label("page", start, end),)
        else:
            line = line.lstrip()
            level = (1 if line.endswith("=") else 2) if "\n" in line else len(line) - len(line.lstrip("#"))
            empty = self.close(level)
            self._headings.append((level, label := Label("heading", start, end)))
        self._unused.add(label)
        return empty

    def close(self, level: int) -> list[Passage]:
        empty = []
        while self._headings and self._headings[-1][0] >= level:
            _, label = self._headings.pop()
            if label in self._unused:
                parents = tuple(parent for _, parent in self._headings)
                self._unused.difference_update(parents)
                empty.append(Passage(label.start, label.end, parents))
        if not level:
            empty += [Passage(page.start, page.end, ()) for page in self._page if page in self._unused]
        return empty


def _cut(text: str, block: Block, shortest: int, longest: int) -> tuple[Iterable[Span], tuple[Label, ...]]:
    kind, start, end, closed = block
    if kind == "prose":
        return sentences(text, start, end, shortest, min(longest, MAX_SENTENCE_CHARS)), ()
    end = start + len(text[start:end].rstrip())
    # Part of a code block is of little use, but one row or item often helps, so tables and lists have a lower limit.
    if end - start <= (longest if kind == "code" else min(longest, MAX_SENTENCE_CHARS)):
        return [(start, end)], ()
    labels: tuple[Label, ...] = ()
    if kind == "list":
        return joined(
            _at_joints((_ITEM, _LINE), text, start, end, min(longest, MAX_SENTENCE_CHARS)), shortest, longest
        ), ()
    if kind == "table":
        if (header := TABLE_HEADER.match(text, start, min(end, start + MAX_BLOCK_CHARS))) and header.end() < end:
            labels, start = (Label("header", start, start + len(header[0].rstrip())),), header.end()
        return joined(_at_joints((_LINE,), text, start, end, longest), shortest, longest), labels
    first, last = text.find("\n", start, end), text.rfind("\n", start, end) if closed else end
    if first < 0 or not text[first:last].strip():
        return at_pauses(text, start, end, longest), ()
    labels = (Label("fence", start, start + len(text[start:first].rstrip())),)
    labels += (Label("fence", last + 1, end),) if closed else ()
    return joined(_at_joints((_BLANK_LINES, _LINE), text, first + 1, last, longest), longest // 4, longest), labels


def _at_joints(joints: tuple[re.Pattern[str], ...], text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """Splits at the first separator in `joints`, then splits parts that are still too long at the next one."""
    if not joints:
        yield from sentences(text, start, end, longest // 4, longest)
        return
    for span in between(joints[0], text, start, end):
        if span[1] - span[0] <= longest:
            yield span
        else:
            yield from joined(_at_joints(joints[1:], text, *span, longest), longest // 2, longest)

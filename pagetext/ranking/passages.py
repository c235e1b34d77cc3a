"""Cuts a document into passages: the smallest parts that can be read rightly, each with what else it needs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from pagetext.document import Block, Document
from pagetext.document.syntax import closing_fence
from pagetext.ranking.sentences import COLONS, GAP, Span, at_pauses, between, joined, sentences, without_gap_marks

MAX_BLOCK_CHARS = 2000  # longer code and procedures are cut
MAX_SENTENCE_CHARS = 400  # and so are longer lists and tables, since one item or row often helps
MIN_PASSAGE_CHARS = 40
MAX_PASSAGES = 60_000  # a text that would have more gets longer ones

_SHORT_LEAD_IN = 60
_MAX_NEEDS = 30
_LINE = re.compile(r"\n")
_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*+\n)++")
_BEFORE_UNINDENTED = re.compile(r"\n(?:[ \t\r]*+\n)++(?=\S)")
_CALLOUT = re.compile(r"[ \t](?:<1>|\(1\)|[①❶])$", re.MULTILINE)
_OPENS_A_BODY = re.compile(r"[:{][ \t\r]*+(?=\n)")


class Passage(NamedTuple):
    start: int
    end: int
    section: int  # its place among the document's sections
    inline: bool  # it is prose, and may share a line
    # What is always shown with it: its lead-in, its table's header, its fences, or the start of its item or function.
    needs: tuple["Passage", ...] = ()


def split(document: Document, longest: int = MAX_BLOCK_CHARS) -> list[Passage]:
    """The passages in order. With what they need, they cover the sections' blocks, and none overlaps another."""
    cutter = _Cutter(document.text, longest)
    if document.fence:
        cutter.source(document)
    else:
        for cutter.section, section in enumerate(document.sections):
            cutter.blocks(section.blocks, ())
    passages = sorted(cutter.passages)
    # A lead-in to definitions is followed by sections, and not by a block. It needs them all, if they are few.
    for at in reversed(range(len(passages) - 1 if len(document.sections) > 1 else 0)):
        this = passages[at]
        if this.section != passages[at + 1].section and document.text.endswith(COLONS, this.start, this.end):
            entries = list(takewhile(partial(_is_under, document, this), passages[at + 1 : at + _MAX_NEEDS]))
            if entries and entries[-1].end - this.start > longest * 3 // 4:
                entries = entries[:1]
            if entries and entries[-1].end - this.start <= longest:
                needed = dict.fromkeys(each for entry in entries for each in (entry, *entry.needs))
                passages[at] = this._replace(needs=(*this.needs, *(each._replace(needs=()) for each in needed)))
    return passages


def _is_under(document: Document, lead_in: Passage, other: Passage) -> bool:
    return document.sections[other.section].parent is document.sections[lead_in.section]


class _Cutter:
    def __init__(self, text: str, longest: int) -> None:
        self.passages: list[Passage] = []
        self.section = 0
        self._text, self._longest = text, longest
        self._sentence = min(longest, MAX_SENTENCE_CHARS)
        self._shortest = min(longest // 8, MIN_PASSAGE_CHARS) + 2 * len(text) // MAX_PASSAGES
        self._was_cut = GAP in text

    def blocks(self, blocks: Iterable[Block], needs: tuple[Passage, ...]) -> None:
        for block in blocks:
            if block.kind == "prose":
                self._prose(block.start, block.end, needs)
            else:
                self._structure(block, needs)

    def source(self, document: Document) -> None:
        """Cuts a source file into its functions. A method needs its class's first line."""
        text = self._text
        opening, closing = text.index(document.fence), text.rfind(f"\n{closing_fence(document.fence)}") + 1
        fences = [Passage(opening, opening + len(document.fence), 0, False)]
        if closing > opening:
            fences.append(Passage(closing, len(text.rstrip()), 0, False))
        heads: dict[object, tuple[Passage, ...]] = {None: tuple(fences)}
        for self.section, section in enumerate(document.sections):
            needs = heads[section.parent]
            for _, start, end, _ in section.blocks:
                is_whole = end >= section.end and end - start <= self._longest
                head = _OPENS_A_BODY.search(text, start, min(end + 1, start + self._sentence))
                if section.parent and start == section.start and head and not is_whole:
                    needs, start = (*needs, Passage(start, head.start() + 1, self.section, False)), head.end() + 1
                self._lines(start, end, needs)
            heads[section] = needs

    def _prose(self, start: int, end: int, needs: tuple[Passage, ...]) -> None:
        spans: Iterable[Span] = sentences(self._text, start, end, self._shortest, self._sentence)
        is_complete = False  # nothing would be joined to the last passage, as is usual in a run of sentences
        for start, end in without_gap_marks(self._text, spans) if self._was_cut else spans:
            if is_complete:
                self.passages.append(Passage(start, end, self.section, True, needs))
            else:
                self._add(start, end, needs, inline=True)
            is_complete = end - start >= self._shortest and self._text[end - 1] not in ":：*"

    def _add(self, start: int, end: int, needs: tuple[Passage, ...], *, inline: bool = False) -> None:
        """Adds a passage, joined to the one before if that leads into it or is too short to mean much."""
        if self.passages:
            first, last, _, was_inline, _ = self.passages[-1]
            is_short = last - first < self._shortest and was_inline == inline
            if (is_short or self._text.endswith(COLONS, first, last)) and self._can_join(start, end, needs):
                self.passages[-1] = Passage(first, end, self.section, inline and was_inline, needs)
                return
        self.passages.append(Passage(start, end, self.section, inline, needs))

    def _can_join(self, start: int, end: int, needs: tuple[Passage, ...]) -> bool:
        last = self.passages[-1]
        if last.section != self.section or last.needs != needs or end - last.start > self._longest:
            return False
        return not self._text[last.end : start].strip()

    def _lead_in(self, block: Block) -> Passage | None:
        """Takes back the last passage, if it introduces the block."""
        if not self.passages or (last := self.passages[-1]).section != self.section:
            return None
        is_example = block.kind in ("code", "lines", "steps") and last.inline
        if not (is_example or self._text.endswith(COLONS, last.start, last.end)):
            return None
        if last.end - last.start > self._longest // 2 or self._text[last.end : block.start].strip(f"{GAP} \t\r\n"):
            return None
        self.passages.pop()
        # Its last sentence may only say "For example:", so it takes the one before if the two are short.
        if self.passages and (before := self.passages[-1]).inline and last.inline:
            is_short = last.end - last.start < _SHORT_LEAD_IN and last.end - before.start <= self._sentence
            if is_short and self._can_join(last.start, last.end, last.needs):
                return self.passages.pop()._replace(end=last.end)
        return last

    def _annotated_code(self, notes: Block) -> tuple[Passage, ...]:
        """The code right above a numbered list, if its lines carry the list's numbers."""
        if not self.passages or (last := self.passages[-1]).section != self.section:
            return ()
        if not _CALLOUT.search(self._text, last.start, last.end) or self._text[last.end : notes.start].strip():
            return ()
        return (*last.needs, last._replace(needs=())) if last.end - last.start <= self._longest // 2 else ()

    def _structure(self, block: Block, needs: tuple[Passage, ...]) -> None:
        kind, start, end, children = block
        lead_in = self._lead_in(block)
        if kind == "steps" and not lead_in and (code := self._annotated_code(block)):
            self.blocks(children, tuple(dict.fromkeys((*needs, *code))))  # notes, unlike steps, can be read apart
            return
        is_one_thing = kind in ("code", "lines", "steps") or any(child.kind == "code" for child in children)
        first = lead_in.start if lead_in else start
        if end - first <= self._longest and (is_one_thing or end - start <= self._sentence):
            self._add(first, end, lead_in.needs if lead_in else needs)
            return
        if lead_in:
            needs = (*lead_in.needs, lead_in._replace(inline=False, needs=()))
        count = len(self.passages)
        self._in_parts(block, needs)
        if lead_in and len(self.passages) == count:  # the block is blank, so nothing needs it
            self.passages.append(lead_in)

    def _in_parts(self, block: Block, needs: tuple[Passage, ...]) -> None:
        kind, start, end, children = block
        if kind == "code" and self._text[children[0].start : children[0].end].strip():
            lines = children[0]
            needs += self._labels((start, lines.start - 1), (lines.end + 1, end))
            self._lines(lines.start, lines.end, needs)
        elif kind == "table" and children and children[0].start - start <= self._longest:
            needs += self._labels((start, children[0].start - 1))
            for row in children:
                self._lines(row.start, row.end, needs)
        elif kind in ("list", "steps"):
            count = len(self.passages)
            self.blocks(children, needs)
            if kind == "steps" and len(children) <= _MAX_NEEDS:
                self._keep_together(count, {child.start for child in children})
        elif kind in ("item", "quote"):
            self._item(block, needs)
        else:
            self._lines(start, end, needs)

    def _keep_together(self, first: int, starts: set[int]) -> None:
        """Makes each part of a long procedure need the opening of every step, if those fit."""
        parts = self.passages[first:]
        openings = [each for each in parts if each.start in starts]
        if len(openings) == len(starts) and sum(each.end - each.start for each in openings) <= self._longest:
            needed = [each._replace(needs=()) for opening in openings for each in (opening, *opening.needs)]
            self.passages[first:] = [each._replace(needs=tuple({*each.needs, *needed})) for each in parts]

    def _labels(self, *spans: Span) -> tuple[Passage, ...]:
        return tuple(Passage(start, end, self.section, False) for start, end in spans if start < end)

    def _item(self, item: Block, needs: tuple[Passage, ...]) -> None:
        """Cuts a long item as any text, except that each part needs the first, which says what the item is."""
        outer, self.passages = self.passages, []
        self.blocks(_with_prose(item), needs)
        parts, self.passages = self.passages, outer
        if parts and parts[0].needs == needs and parts[0].end - parts[0].start <= self._sentence:
            start = item.start if self._text[item.start : parts[0].start].isspace() else parts[0].start
            head = parts[0]._replace(start=start, inline=False)
            parts = [head, *(each._replace(needs=(*each.needs, head)) for each in parts[1:])]
        self.passages += parts

    def _lines(self, start: int, end: int, needs: tuple[Passage, ...]) -> None:
        spans = _at_joints((_BEFORE_UNINDENTED, _BLANK_LINES, _LINE), self._text, start, end, self._longest)
        spans = joined(spans, self._longest // 4, self._longest)
        for start, end in without_gap_marks(self._text, spans) if self._was_cut else spans:
            self._add(start, end, needs)


def _with_prose(item: Block) -> Iterator[Block]:
    done = item.start
    for child in item.children:
        if child.start >= done:
            yield from (Block("prose", done, child.start), child)
            done = child.end
    yield Block("prose", done, item.end)


def _at_joints(joints: Sequence[re.Pattern[str]], text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """Cuts what is too long at the first kind of joint, and parts that are still too long at the next."""
    if end - start <= longest:
        if text[start:end].strip():
            yield start, end
    elif joints:
        for span in between(joints[0], text, start, end):
            yield from joined(_at_joints(joints[1:], text, *span, longest), longest // 2, longest)
    else:
        yield from at_pauses(text, start, end, longest)

"""Joins chosen parts of a text in their order, marks the gaps, and knows the exact size of the result."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pagetext.ranking.passages import Passage
from pagetext.ranking.sentences import GAP, at_pauses, sentences

_MAX_SPACE_CHARS = 80


def size(text: str) -> int:
    """An upper bound on the text's length in a reply, whether JSON-escaped or with each line indented by three."""
    if text.isprintable():
        return len(text) + text.count('"') + text.count("\\")
    breaks = 3 * sum(map(text.count, "\x85\u2028\u2029")) + 2 * text.count("\n")
    return len(json.dumps(text, ensure_ascii=False)) - 2 + breaks


class Part(NamedTuple):
    start: int
    end: int
    kind: str = "passage"  # or a label's kind


def parts_of(passage: Passage) -> list[Part]:
    """Returns the passage and the labels to show with it. Only the nearest of its headings is included."""
    nearest = [label for label in passage.labels if label.kind == "heading"][-1:]
    labels = nearest + [label for label in passage.labels if label.kind != "heading"]
    return [Part(passage.start, passage.end), *(Part(start, end, kind) for kind, start, end in labels)]


class Excerpt:
    def __init__(self, text: str, measure: Callable[[str], int] = size, *, mark_ends: bool = True) -> None:
        self._text, self._measure, self._mark_ends = text, measure, mark_ends
        self.parts: list[Part] = []
        self.size = 0

    def add(self, parts: Iterable[Part], room: int) -> bool:
        """Adds all the parts, or none if the whole would then be larger than `room`."""
        before, added = self.size, []
        for part in parts:
            at = bisect_left(self.parts, (part.start,))
            left = self.parts[at - 1] if at else None
            right = self.parts[at] if at < len(self.parts) else None
            if right and right.start == part.start:
                continue
            new = f"{self._joint(left, part)}{self._text[part.start : part.end]}{self._joint(part, right)}"
            self.size += self._measure(new) - self._measure(self._joint(left, right))
            self.parts.insert(at, part)
            added.append(at)
        if self.size <= room:
            return True
        for at in reversed(added):
            del self.parts[at]
        self.size = before
        return False

    def render(self) -> str:
        pieces, left = [], None
        for part in self.parts:
            pieces += [self._joint(left, part), self._text[part.start : part.end]]
            left = part
        return "".join(pieces) + self._joint(left, None)

    def touch(self, left: Part, right: Part) -> bool:
        """Whether only space lies between the two."""
        return self._is_space(left.end, right.start)

    def _joint(self, left: Part | None, right: Part | None) -> str:
        start, end = left.end if left else 0, right.start if right else len(self._text)
        marked = left and self._text[start - 1] == GAP  # the text already has an ellipsis here, so add no gap mark
        if left and right:
            if self._is_space(start, end):
                return self._text[start:end]
            space = "\n" if self._is_block(left) or self._is_block(right) else " "
            return space if marked else f"{space}{GAP}{space}"
        if marked or not self._mark_ends or self._is_space(start, end):
            return ""
        if left:
            return f"\n{GAP}" if self._is_block(left) else f" {GAP}"
        if right:
            return f"{GAP}\n" if self._is_block(right) else f"{GAP} "
        return ""

    def _is_space(self, start: int, end: int) -> bool:
        return end - start <= _MAX_SPACE_CHARS and not self._text[start:end].strip()

    def _is_block(self, part: Part) -> bool:
        """Whether the part needs its own line to keep its meaning as Markdown."""
        text, (start, end, kind) = self._text, part
        return kind != "passage" or text[start] in "#|`~-*+ \t" or text.find("\n", start, end) >= 0


def opening(text: str, room: int) -> str:
    """Returns as much of the text's start as fits in `room`. The work depends on `room`, not on the text's length."""
    head = text[: max(0, room + 1)]
    if size(head) <= room:
        return head
    room -= len(f" {GAP}")
    while (excess := size(head) - room) > 0 and head:
        head = head[: -max(1, excess // 6)]  # no character has a size above 6
    # Ends with the last whole sentence, or else the last whole word, if that loses little.
    near = len(head) - min(len(head) // 2, 200)
    spans = sentences(text, near, min(len(text), len(head) + 10), 1, len(text))[:-1]
    ends = [end for _, end in spans if end <= len(head)]
    ends = ends or [end for _, end in at_pauses(text, near, min(len(text), near + 400), len(head) - near or 1)][:1]
    head = head[: ends[-1] if ends else None].rstrip(f"{GAP} \t\r\n").lstrip()
    return f"{head} {GAP}" if head else ""

"""Joins chosen parts of a text in their order, under their headings, and knows the exact size of the result."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from pagetext.document.syntax import CONTINUED
from pagetext.ranking.sentences import COLONS, GAP, at_pauses, sentences

_ITEM = re.compile(r"\s*(?:[-*]|\d+\.) ")


def size(text: str) -> int:
    """An upper bound on the text's length in a reply, whether JSON-escaped or with each line indented by three."""
    if text.isprintable():
        return len(text) + text.count('"') + text.count("\\")
    breaks = 3 * sum(map(text.count, "\x85\u2028\u2029")) + 2 * text.count("\n")
    return len(json.dumps(text, ensure_ascii=False)) - 2 + breaks


class Heading(NamedTuple):
    start: int
    title: str
    line: str  # as it is shown; empty for one that goes without saying
    fragment: str
    chars: int  # of its section, with the subsections


class Part(NamedTuple):
    """A passage, with all that is needed to show it apart from its document."""

    start: int
    end: int
    text: str
    headings: tuple[Heading, ...]  # outermost first
    inline: bool
    space: str  # the whitespace before it
    opens: bool  # no text of its section comes before it
    closes: bool  # or after it

    def follows(self, other: "Part") -> bool:
        return other.end >= self.start - len(self.space)


class Excerpt:
    def __init__(self, measure: Callable[[str], int] = size) -> None:
        self._measure = measure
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
            new = f"{_joint(left, part)}{part.text}{_joint(part, right)}"
            self.size += self._measure(new) - self._measure(_joint(left, right))
            self.parts.insert(at, part)
            added.append(at)
        if self.size <= room:
            return True
        for at in reversed(added):
            del self.parts[at]
        self.size = before
        return False

    def render(self) -> str:
        parts = self.parts
        return f"{_joint(None, parts[0])}{joined_text(parts)}{_joint(parts[-1], None)}" if parts else ""


def joined_text(parts: list[Part]) -> str:
    return parts[0].text + "".join(_joint(left, right) + right.text for left, right in pairwise(parts))


def _joint(left: Part | None, right: Part | None) -> str:
    """What stands between two parts: their own whitespace, a mark for a gap, or the headings of a new section."""
    lines = _new_headings(left, right) if right else []
    if left and right and not lines:
        if right.follows(left):
            return right.space
        same_line = left.inline and right.inline and left.headings == right.headings
        space = " " if same_line else "\n"
        # An item that is not the first still follows its lead-in.
        leads_in = left.text.endswith(COLONS) and bool(_ITEM.match(right.text))
        return space if leads_in or left.text.endswith(GAP) else f"{space}{GAP}{space}"
    after = before = ""
    if left and not left.closes and not left.text.endswith(GAP):
        leads_in = left.text.endswith(COLONS) and right is not None and right.headings[:-1] == left.headings
        mark = f" {GAP}" if left.inline else f"\n{GAP}"
        after = "" if leads_in else mark
    if right and not right.opens:
        before = f"{GAP} " if right.inline else f"{GAP}\n"
    return after + ("\n" if left and right else "") + "".join(f"{line}\n" for line in lines) + before


def _new_headings(left: Part | None, right: Part) -> list[str]:
    shown = left.headings if left else ()
    if shown == right.headings:
        return []
    if lines := [heading.line for heading in right.headings if heading.line and heading not in shown]:
        return lines
    if not any(heading.line for heading in shown if heading not in right.headings):
        return []
    resumed = right.headings[-1].line if right.headings else ""  # back from a subsection
    return [f"{resumed or '#'} {CONTINUED}"]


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

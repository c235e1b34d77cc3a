"""Finds where text may be cut: after sentences, between lines, or failing those at punctuation or a space."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]
GAP = "…"
COLONS = (":", "：", ":**")  # how a lead-in ends

# The pattern opens with a set of characters, which lets the engine skip ahead; each branch then looks back at it.
_SENTENCE_END = re.compile(
    r"""[.!?…\n。！？；।؟](?:
        # Text from a PDF may have a blank line in the middle of a sentence.
        (?<=\n) [ \t\r]*+ \n (?! (?<=[\w,]\n\n) (?:[a-z]|[,.:;]\s) )
      | (?<=…) (?<!\S…) (?=\s|\Z)
      | (?<=[。！？；]) [”’」』）]*+
      | (?<=[.!?।؟])
        # Initials, ordinals and short abbreviations, as in "J. Smith", "3. Oktober", "Dr. No" and "e.g. Paris".
        (?<!\b\w\.) (?<!\b[A-Z][a-z]\.) (?<!\b[A-Z][a-z]{2}\.) (?<!Sept\.|Prof\.|Capt\.) (?<!\bvs\.)
        ["'”’»)*_]{0,3}+ (?:\[\d{1,3}\]){0,5}+ (?=\s{1,9}+[^a-z])
    )""",
    re.VERBOSE,
)
_PAUSES = (("\n",), (" | ", "; ", ": ", " — "), (", ", "，", "、"), (" ", "\t"))
_GAP_OR_SPACE = f"{GAP} \t\r\n"
_CLOSING_GAPS = (f" {GAP}", f"\n{GAP}")
_VISIBLE = re.compile(r"\S")


def sentences(text: str, start: int, end: int, shortest: int, longest: int) -> list[Span]:
    """Returns the sentences' spans, trimmed. A short sentence is merged with the next of its paragraph."""
    spans: list[Span] = []
    for found in _SENTENCE_END.finditer(text, start, end):
        stop = found.end()
        last = text[stop - 1]
        if last == GAP:  # an ellipsis marks an earlier cut, so do not join the text on its two sides
            _add(spans, text, start, stop - 1, longest)
            start = stop
        elif last == "\n" and stop - start == 2:  # only the blank line after a sentence
            start = stop
        elif stop - start >= shortest or last == "\n":
            _add(spans, text, start, stop, longest)
            start = stop
    _add(spans, text, start, end, longest)
    return spans


def _add(spans: list[Span], text: str, start: int, end: int, longest: int) -> None:
    if end - start > longest:
        spans += at_pauses(text, start, end, longest)
    elif rest := text[start:end].lstrip():
        start = end - len(rest)
        spans.append((start, start + len(rest.rstrip())))


def without_gap_marks(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """Trims ellipses left by an earlier cut from the ends of spans, so that a new gap mark does not double them."""
    for start, end in spans:
        if text[start:end].lstrip().startswith(GAP):
            start = end - len(text[start:end].lstrip(_GAP_OR_SPACE))
        if text.endswith(_CLOSING_GAPS, start, end):
            end = start + len(text[start:end].rstrip(_GAP_OR_SPACE))
        if text[start:end].strip():
            yield start, end


def at_pauses(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """Yields spans of at most `longest` characters, each cut at the best separator in `_PAUSES` near its end."""
    while found := _VISIBLE.search(text, start, end):
        start, stop = found.start(), end
        if end - start > longest:
            # Two parts of similar length read better than a long one and a tiny one.
            stop = start + min(longest, (end - start) * 2 // 3 + 1)
            stop = _last_pause(text, start + (stop - start) // 3, stop)
        yield start, start + len(text[start:stop].rstrip())
        start = stop


def _last_pause(text: str, start: int, end: int) -> int:
    for marks in _PAUSES:
        if (at := max(text.rfind(mark, start, end) for mark in marks)) >= 0:
            return at + 1
    return end


def between(joint: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    """The parts that `joint` separates, without the space after them. Indentation stays."""
    for stop, resume in [*(found.span() for found in joint.finditer(text, start, end)), (end, end)]:
        if length := len(text[start:stop].rstrip()):
            yield start, start + length
        start = resume


def joined(spans: Iterable[Span], shortest: int, longest: int) -> Iterator[Span]:
    """Merges consecutive spans until each has `shortest` characters, without exceeding `longest`."""
    start = end = -1
    for next_start, next_end in spans:
        if start >= 0 and (end - start >= shortest or next_end - start > longest):
            yield start, end
            start = -1
        start, end = next_start if start < 0 else start, next_end
    if start >= 0:
        yield start, end

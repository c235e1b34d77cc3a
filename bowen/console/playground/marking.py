"""Cuts a page into the chosen passages and the text around them, and an answer into sentences that cite those."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from balancer.core.answer_reply import AnswerReply
from balancer.core.context_reply import ReplyPassage, ReplySource
from pagetext.document.syntax import without_links
from pagetext.ranking import terms

_AROUND = 240  # characters that stay in view on each side of a passage
_LEAST_FOLDED = 200
_MAX_SHOWN_PAGE = 100_000  # characters; a longer page's folded text is counted but not sent to the browser
_SPACED_WORD = r"[^\W_\u0e01-\u0e4e\u3041-\ud7af]+"
_TERM = re.compile(r"[\u4e00-\u9fff]|\w+")
_MARKER = re.compile(r"\[(\d{1,3})\]")


class Piece(NamedTuple):
    kind: Literal["passage", "plain", "folded"]
    text: str
    length: int
    score: float = 0
    anchor: str = ""  # on a passage's first piece
    strength: int = 0  # its score as a percentage of the reply's best; 0 for padding, which matches nothing
    words: Sequence[tuple[str, bool]] = ()  # a passage's text in runs, each with whether it is a word of the query


class MarkedPage(NamedTuple):
    source: ReplySource
    pieces: list[Piece]
    chosen: int  # the number of characters in passages
    places: list[tuple[int, int]]  # each passage's left edge and width, in whole percentages of the page


def marked_pages(query: str, sources: Sequence[ReplySource]) -> list[MarkedPage]:
    passages = [each for source in sources for each in source.passages]
    parsed = terms.parse(query, [each.text for each in passages])
    best = max((each.score for each in passages), default=0)
    return [_marked(source, parsed, best) for source in sources]


def _marked(source: ReplySource, query: terms.Query, best: float) -> MarkedPage:
    page, pieces, at = without_links(source.page_text), list[Piece](), 0
    runs = _runs(page, source)
    for start, end, passage in runs:
        pieces += _between(page, at, start)
        anchor = _anchor_of(source, passage) if start == passage.spans[0][0] else ""
        text, strength = page[start:end], math.ceil(100 * passage.score / best) if passage.score > 0 else 0
        pieces.append(Piece("passage", text, len(text), passage.score, anchor, strength, _words(text, query)))
        at = end
    pieces += _between(page, at, len(page))
    total = len(page) or 1
    places = [(min(99, 100 * start // total), 100 * (end - start) // total) for start, end, _ in runs]
    return MarkedPage(source, pieces, sum(each.length for each in pieces if each.kind == "passage"), places)


def _anchor_of(source: ReplySource, passage: ReplyPassage) -> str:
    return f"passage-{source.n}-{source.passages.index(passage) + 1}"


def _words(text: str, query: terms.Query) -> list[tuple[str, bool]]:
    """The text in runs: the query's words, in any of their forms, and what lies between them."""
    unspaced = [term.word for term in query.terms if not term.stem and len(term.word) > 1]
    runs, at = list[tuple[str, bool]](), 0
    for word in re.finditer("|".join([*map(re.escape, unspaced), _SPACED_WORD]), text):
        if word[0] in unspaced or query.has(terms.fold(word[0])):
            runs += [(text[at : word.start()], False), (word[0], True)]
            at = word.end()
    return [*runs, (text[at:], False)]


def _runs(page: str, source: ReplySource) -> list[tuple[int, int, ReplyPassage]]:
    """The stretches of the page that each passage has, in order."""
    runs: list[tuple[int, int, ReplyPassage]] = []
    for passage in sorted(source.passages, key=lambda each: list(each.spans)):
        for start, end in passage.spans:
            if runs and runs[-1][2] is passage and not page[runs[-1][1] : start].strip():
                start = runs.pop()[0]
            runs.append((start, end, passage))
    return runs


def _word_start(page: str, at: int) -> int:
    """The start of the word at index `at`, so that folding splits no word. Text with no spaces is cut anywhere."""
    return at if at == len(page) else page.rfind(" ", max(0, at - 30), at) + 1 or at


def _between(page: str, start: int, end: int) -> Iterator[Piece]:
    """Text that was not chosen. The middle of a long stretch is folded away."""
    first, last = start + _AROUND * (start > 0), end - _AROUND * (end < len(page))
    if last - first < _LEAST_FOLDED:
        first = last = end
    else:
        first, last = first if first == start else _word_start(page, first), _word_start(page, last)
    yield Piece("plain", page[start:first], first - start)
    if first < last:
        yield Piece("folded", page[first:last] if len(page) <= _MAX_SHOWN_PAGE else "", last - first)
        yield Piece("plain", page[last:end], end - last)


class Part(NamedTuple):
    text: str
    anchor: str = ""  # for a marker, the id of its passage on the page


class Stretch(NamedTuple):
    parts: list[Part]
    supported: bool = True


def stretches(reply: AnswerReply) -> list[Stretch]:
    """The answer as plain text and cited sentences, each with links to the passages that back it."""
    sources, found, at = {each.n: each for each in reply.sources}, list[Stretch](), 0
    for (start, end, supported), cited in groupby(reply.citations, lambda each: (each.start, each.end, each.supported)):
        sentence = reply.answer[start:end]
        anchors = {str(each.source): _closest(sentence, sources[each.source]) for each in cited}
        parts = [
            Part(f"[{text}]", anchors.get(text, "")) if place % 2 else Part(text)
            for place, text in enumerate(_MARKER.split(sentence))
        ]
        found += [Stretch([Part(reply.answer[at:start])]), Stretch(parts, supported)]
        at = end
    return [*found, Stretch([Part(reply.answer[at:])])]


def _closest(sentence: str, source: ReplySource) -> str:
    """The anchor of the source's passage that shares most words with the sentence."""
    terms = set(_TERM.findall(sentence.lower()))
    return _anchor_of(source, max(source.passages, key=lambda each: len(terms & set(_TERM.findall(each.text.lower())))))

"""Parses texts and keeps each query's best passages. This is the heavy step, which may run in a worker process."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import chain, takewhile
from typing import NamedTuple

from pagetext.document import Document, Section, parse
from pagetext.document.syntax import without_links
from pagetext.ranking.excerpt import Heading, Part
from pagetext.ranking.lexical import Corpus, Match
from pagetext.ranking.passages import Passage, split
from pagetext.ranking.terms import Query

_MAX_CANDIDATES = 20_000  # per text and query
_RANK_POWER = 0.12
_DEPTH_POWER = 0.1
_DEPTH_CHARS = 300
_LEAST_DEPTH_FACTOR = 0.65  # a floor, since the end of a long text is no less useful than its middle
# The score of a passage with no match: above zero, so that among such passages the top pages' openings come first.
_UNMATCHED = 1e-4
_MAX_SPACE_CHARS = 80
_VISIBLE = re.compile(r"\S")


class Candidate(NamedTuple):
    parts: tuple[Part, ...]  # the passage, and then what it needs
    scores: tuple[float, ...]  # from 0 to 1, one for each query
    matches: tuple[Match, ...]  # by words alone


Lists = list[list[Candidate]]  # one list for each text


def shortlist(
    texts: Sequence[str],
    titles: Sequence[str],
    queries: Sequence[Query],
    longest: int,
    chars: int,
    as_evidence: bool = False,
) -> Lists:
    """Returns each text's candidates in order: for each query, its best passages up to about `chars` characters.

    With `as_evidence`, the texts compete for twice that many in all, and are taken as `without_links` leaves them.
    """
    documents = [parse(without_links(text) if as_evidence else text) for text in texts]
    passages = [split(document, longest) for document in documents]
    corpus = Corpus(documents, titles, passages)
    by_query = [corpus.matches(query) for query in queries]
    depths = [_depth_factors(*each) for each in zip(passages, documents, strict=True)]
    scores = [
        [
            [match.score * depth for match, depth in zip(*each, strict=True)]
            for each in zip(matches, depths, strict=True)
        ]
        for matches in by_query
    ]
    lengths = [[each.end - each.start for each in own] for own in passages]
    floors = [_floor(lengths, each, 2 * chars) if as_evidence else 0.0 for each in scores]
    lists: Lists = []
    for page, (document, title, own) in enumerate(zip(documents, titles, passages, strict=True)):
        rows, matches = [each[page] for each in scores], [each[page] for each in by_query]
        kept = {at for row, floor in zip(rows, floors, strict=True) for at in _best(lengths[page], row, chars, floor)}
        part = _Parts(document, title).of
        lists.append([])
        for at in sorted(kept):
            parts = (part(own[at]), *map(part, own[at].needs))
            lists[-1].append(Candidate(parts, tuple([row[at] for row in rows]), tuple([row[at] for row in matches])))
    return lists


def _floor(lengths: Sequence[Sequence[int]], scores: Sequence[Sequence[float]], chars: int) -> float:
    """The score of the last passage, from all the texts, that is among the best `chars` characters."""
    every = list(chain.from_iterable(scores))
    best = _best(list(chain.from_iterable(lengths)), every, chars)
    return every[best[-1]] if best else 0.0


def _depth_factors(passages: Sequence[Passage], document: Document) -> list[float]:
    """An entry, like an article, says the most at its start."""
    starts = [section.start for section in document.sections]
    return [
        max(_LEAST_DEPTH_FACTOR, (1 + (start - starts[section]) / _DEPTH_CHARS) ** -_DEPTH_POWER)
        for start, _, section, _, _ in passages
    ]


class _Parts:
    """Makes parts of a document's passages."""

    def __init__(self, document: Document, title: str) -> None:
        self._document = document
        # The headings at the top that only repeat the page's title, which is shown anyway.
        outermost = (each for each in document.sections if each.parent is document.sections[0])
        self._in_title = set(takewhile(lambda each: each.title in title, outermost))
        self._headings = cache(self._path)

    def of(self, passage: Passage) -> Part:
        text, (start, end, at, inline, _) = self._document.text, passage
        section = self._document.sections[at]
        before = text[max(0, start - _MAX_SPACE_CHARS) : start]
        space = before[len(before.rstrip()) :]
        if self._document.fence:  # the whole file is between its fences, so nothing is missing at either end
            opens = closes = True
        else:
            opens = not _VISIBLE.search(text, section.blocks[0].start, start)
            closes = end >= section.blocks[-1].end
        return Part(start, end, text[start:end], self._headings(section), inline, space, opens, closes)

    def _path(self, section: Section) -> tuple[Heading, ...]:
        if not section.parent:
            return ()
        title = section.title
        line = f"{'#' * section.level} {title.rstrip(':：') or title}"
        if self._document.fence or section in self._in_title:
            line = ""
        fragment = section.fragments[0] if section.fragments else ""
        return (*self._headings(section.parent), Heading(section.start, title, line, fragment))


def _best(lengths: Sequence[int], scores: Sequence[float], chars: int, floor: float = 0.0) -> list[int]:
    good = [at for at, score in enumerate(scores) if score >= floor]
    order = heapq.nlargest(_MAX_CANDIDATES, good, key=scores.__getitem__)
    for count, at in enumerate(order, 1):
        chars -= lengths[at]
        if chars <= 0:
            return order[:count]
    return order


def with_positions(lists: Lists, ranks: Sequence[int]) -> Lists:
    """Lowers the scores of pages that the providers ranked low."""
    order = sorted(ranks)
    places = [1 + bisect_left(order, rank) for rank in ranks]
    return [[_lowered(each, place) for each in own] for own, place in zip(lists, places, strict=True)]


def _lowered(candidate: Candidate, place: int) -> Candidate:
    parts, scores, matches = candidate
    unmatched = _UNMATCHED / place / (1 + parts[0].start / _DEPTH_CHARS) ** _DEPTH_POWER
    return Candidate(parts, tuple([place**-_RANK_POWER * (score or unmatched) for score in scores]), matches)


def best_of(lists: Lists, chars: int) -> Lists:
    """Keeps, for each query, the best candidates across all the texts, up to about `chars` characters."""
    every = [(number, each) for number, own in enumerate(lists) for each in own]
    lengths = [len(each.parts[0].text) for _, each in every]
    by_query = zip(*(each.scores for _, each in every), strict=True)
    kept: Lists = [[] for _ in lists]
    for at in sorted({at for scores in by_query for at in _best(lengths, scores, chars)}):
        kept[every[at][0]].append(every[at][1])
    return kept

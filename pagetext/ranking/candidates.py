"""Parses texts and keeps each query's best passages. This is the heavy step, which may run in a worker process."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, takewhile
from typing import NamedTuple

from pagetext.document import Document, Section, parse
from pagetext.document.syntax import without_links
from pagetext.ranking.excerpt import Heading, Part
from pagetext.ranking.lexical import Corpus, Match, Matches
from pagetext.ranking.passages import Passage, split
from pagetext.ranking.terms import Query

_MAX_CANDIDATES = 20_000  # per text and query
_RANK_POWER = 0.12
_DEPTH_POWER = 0.1
_DEPTH_CHARS = 300
_LEAST_DEPTH_FACTOR = 0.65  # a floor, since the end of a long text is no less useful than its middle
_OPENING, _OPENING_CHARS = 0.7, 100  # see `_with_openings`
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
    places: Sequence[int] = (),
) -> Lists:
    """Returns each text's candidates in order: for each query, its best passages up to about `chars` characters.

    With `places`, the texts are a search's results at those positions. They then compete for that many characters
    in all, and are taken as `without_links` leaves them.
    """
    documents = [parse(without_links(text) if places else text) for text in texts]
    passages = [split(document, longest) for document in documents]
    corpus = Corpus(documents, titles, passages)
    by_query = [corpus.matches(query) for query in queries]
    pages = list(zip(documents, passages, places or [0] * len(texts), strict=True))
    scores = [[_scores(each, *page) for each, page in zip(matches, pages, strict=True)] for matches in by_query]
    lengths = [[each.end - each.start for each in own] for own in passages]
    floors = [_floor(lengths, each, chars) if places else 0.0 for each in scores]
    lists: Lists = []
    for page, (document, title, own) in enumerate(zip(documents, titles, passages, strict=True)):
        rows, matches = [each[page] for each in scores], [each[page] for each in by_query]
        kept = {at for row, floor in zip(rows, floors, strict=True) for at in _best(lengths[page], row, chars, floor)}
        part = _Parts(document, title).of
        lists.append([])
        for at in sorted(kept):
            parts = (part(own[at]), *map(part, own[at].needs))
            lists[-1].append(Candidate(parts, tuple([row[at] for row in rows]), tuple([row.of(at) for row in matches])))
    return lists


def _scores(matches: Matches, document: Document, passages: Sequence[Passage], place: int) -> list[float]:
    """Lowers the scores of what is deep in its section, and of pages that the providers ranked low."""
    starts = [section.start for section in document.sections]
    factor, unmatched = (place**-_RANK_POWER, _UNMATCHED / place) if place else (1.0, 0.0)
    scores = []
    for score, (start, _, section, _, _) in zip(matches.scores, passages, strict=True):
        # An entry, like an article, says the most at its start.
        depth = (1 + (start - starts[section] if score else start) / _DEPTH_CHARS) ** -_DEPTH_POWER
        if not score:
            scores.append(factor * unmatched * depth)
        else:
            scores.append(factor * score * (depth if depth > _LEAST_DEPTH_FACTOR else _LEAST_DEPTH_FACTOR))
    return _with_openings(scores, document, passages) if len(starts) > 1 else scores


def _with_openings(scores: list[float], document: Document, passages: Sequence[Passage]) -> list[float]:
    """Raises each section's first lines towards its best passage, since they say what that is part of."""
    best = [0.0] * len(document.sections)
    for score, passage in zip(scores, passages, strict=True):
        best[passage.section] = max(score, best[passage.section])
    for at, (start, _, section, _, _) in enumerate(passages):
        if section and start - document.sections[section].blocks[0].start < _OPENING_CHARS:
            scores[at] += _OPENING * (best[section] - scores[at])
    return scores


def _floor(lengths: Sequence[Sequence[int]], scores: Sequence[Sequence[float]], chars: int) -> float:
    """The score of the last passage, from all the texts, that is among the best `chars` characters."""
    every = list(chain.from_iterable(scores))
    best = _best(list(chain.from_iterable(lengths)), every, chars)
    return every[best[-1]] if best else 0.0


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
        return (
            *self._headings(section.parent),
            Heading(section.start, title, line, fragment, section.end - section.start),
        )


def _best(lengths: Sequence[int], scores: Sequence[float], chars: int, floor: float = 0.0) -> list[int]:
    good = [at for at, score in enumerate(scores) if score >= floor]
    order = sorted(good, key=scores.__getitem__, reverse=True)[:_MAX_CANDIDATES]
    for count, at in enumerate(order, 1):
        chars -= lengths[at]
        if chars <= 0:
            return order[:count]
    return order


def best_of(lists: Lists, chars: int) -> Lists:
    """Keeps, for each query, the best candidates across all the texts, up to about `chars` characters."""
    every = [(number, each) for number, own in enumerate(lists) for each in own]
    lengths = [len(each.parts[0].text) for _, each in every]
    by_query = zip(*(each.scores for _, each in every), strict=True)
    kept: Lists = [[] for _ in lists]
    for at in sorted({at for scores in by_query for at in _best(lengths, scores, chars)}):
        kept[every[at][0]].append(every[at][1])
    return kept

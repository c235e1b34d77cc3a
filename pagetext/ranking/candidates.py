"""Splits texts and keeps each query's best passages. This is the heavy step, which may run in a worker process."""

import heapq
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from pagetext.ranking.lexical import Corpus
from pagetext.ranking.passages import Passage, split
from pagetext.ranking.terms import Query

_MAX_CANDIDATES = 20_000  # per text and query
_RANK_POWER = 0.12
_DEPTH_POWER = 0.2
_DEPTH_CHARS = 300
_LEAST_DEPTH_FACTOR = 0.65  # a floor, since the end of a long manual is no less useful than its middle
# The score of a passage with no match: above zero, so that among such passages the top pages' openings come first.
_UNMATCHED = 1e-4


class Candidate(NamedTuple):
    passage: Passage
    scores: tuple[float, ...]  # from 0 to 1, one for each query


Lists = list[list[Candidate]]  # one list for each text


def shortlist(texts: Sequence[str], titles: Sequence[str], queries: Sequence[Query], longest: int, chars: int) -> Lists:
    """Returns each text's candidates in order: for each query, its best passages up to about `chars` characters."""
    passages = [split(text, longest) for text in texts]
    corpus = Corpus(texts, titles, passages)
    by_query = [corpus.scores(query) for query in queries]
    lists = []
    for text, own, *scores in zip(texts, passages, *by_query, strict=True):
        if len(text) <= chars:
            lists.append(list(map(Candidate, own, zip(*scores, strict=True))))
        else:
            kept = sorted({at for each in scores for at in _best(own, each, chars)})
            lists.append([Candidate(own[at], tuple(each[at] for each in scores)) for at in kept])
    return lists


def _best(passages: Sequence[Passage], scores: Sequence[float], chars: int) -> list[int]:
    order = heapq.nlargest(_MAX_CANDIDATES, range(len(scores)), key=scores.__getitem__)
    for count, at in enumerate(order, 1):
        chars -= passages[at].end - passages[at].start
        if chars <= 0:
            return order[:count]
    return order


def with_positions(lists: Lists, ranks: Sequence[int]) -> Lists:
    """Lowers the scores of pages that the providers ranked low, and of passages far down their page."""
    order = sorted(ranks)
    places = [1 + bisect_left(order, rank) for rank in ranks]
    return [[_lowered(each, place) for each in own] for own, place in zip(lists, places, strict=True)]


def _lowered(candidate: Candidate, place: int) -> Candidate:
    passage, scores = candidate
    factor = place**-_RANK_POWER * max(_LEAST_DEPTH_FACTOR, (1 + passage.start / _DEPTH_CHARS) ** -_DEPTH_POWER)
    return Candidate(passage, tuple([factor * (score or _UNMATCHED / place) for score in scores]))


def best_of(lists: Lists, chars: int) -> Lists:
    """Keeps, for each query, the best candidates across all the texts, up to about `chars` characters."""
    every = [(number, each) for number, own in enumerate(lists) for each in own]
    passages = [each.passage for _, each in every]
    by_query = zip(*(each.scores for _, each in every), strict=True)
    kept: Lists = [[] for _ in lists]
    for at in sorted({at for scores in by_query for at in _best(passages, scores, chars)}):
        kept[every[at][0]].append(every[at][1])
    return kept

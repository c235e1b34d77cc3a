"""The `lexical` ranker: scores passages by the query's terms in and around them, the rare terms most."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate

from pagetext.ranking.passages import Passage
from pagetext.ranking.terms import Query, find, fold

# The weight of a term that is not in the passage, but in its heading, the passage before or after, or the title.
_IN_HEADING = 0.7
_BEFORE = 0.3
_AFTER = 0.35
_IN_TITLE = 0.2
_TITLE_SHARE = 0.15  # the share of the score that comes from how well the page's title matches
_RARITY_POWER = 0.75  # dampens rarity (IDF), since pages found for a query are full of its key terms
_PHRASE = 0.5  # added for two terms that follow each other as in the query
_PHRASE_GAP_CHARS = 6
# A match's score carries over to the passages after it, scaled by _ECHO and decaying by _FADE for each passage, since
# they are a better use of spare budget than the page's opening.
_FADE = 0.8
_ECHO = 0.25
_GIVEN_ORDER = 0.2


class Index:
    """Strings normalized by `fold` and concatenated, so that one scan searches them all."""

    def __init__(self, strings: Iterable[str]) -> None:
        folded = [fold(string) for string in strings]
        self._text = "\n".join(folded)
        self._ends = list(accumulate(len(string) + 1 for string in folded))

    def matches(self, query: Query) -> list[int]:
        """Returns a bitmask for each string: the low bits mark the query terms that it contains.

        The high bits mark the terms that directly follow the previous term, as they do in the query.
        """
        masks, ends, count = [0] * len(self._ends), self._ends, len(query.terms)
        previous: list[int] = []
        for number, term in enumerate(query.terms):
            offsets, bit = list(find(term, query.language, self._text)), 1 << number
            reach = len(query.terms[number - 1].word) + _PHRASE_GAP_CHARS
            for at in offsets:
                before = bisect_right(previous, at)
                follows = before and at - previous[before - 1] <= reach
                masks[bisect_right(ends, at)] |= bit | bit << count if follows else bit
            previous = offsets
        return masks


class Weights:
    """Scores a bitmask from `Index.matches`. All the terms, in the query's order, score 1."""

    def __init__(self, query: Query, masks: Sequence[int]) -> None:
        matched = [mask for mask in masks if mask]
        rarities = []
        for number, term in enumerate(query.terms):
            holders = sum(mask >> number & 1 for mask in matched)
            # A term that is in no string, such as a misspelt one, must not outweigh those that were found.
            rarity = math.log(1 + (len(masks) - holders + 0.5) / (holders + 0.5)) if holders else 1.0
            rarities.append(term.weight * rarity**_RARITY_POWER)
        phrases = [_PHRASE * min(pair) for pair in zip([0.0, *rarities], rarities, strict=False)]
        total = sum(rarities) + sum(phrases)
        self._shares = [each / total for each in rarities + phrases]
        self.of = cache(self._sum)

    def _sum(self, mask: int) -> float:
        total = 0.0
        while mask:
            top = mask.bit_length() - 1
            total += self._shares[top]
            mask ^= 1 << top
        return total


class Corpus:
    """The passages of several texts. A term's rarity is counted across them all, so their scores compare."""

    def __init__(self, texts: Sequence[str], titles: Sequence[str], passages: Sequence[Sequence[Passage]]) -> None:
        self._passages = passages
        strings = [text[start:end] for text, own in zip(texts, passages, strict=True) for start, end, _ in own]
        self._count = len(strings)
        strings += titles
        # Where the strings of each text's headings and table headers lie in the index.
        self._labels: list[dict[int, int]] = []
        for text, own in zip(texts, passages, strict=True):
            labels = {label for each in {passage.labels for passage in own} for label in each}
            self._labels.append({label.start: len(strings) + at for at, label in enumerate(labels)})
            strings += [text[start:end] if kind in ("heading", "header") else "" for kind, start, end in labels]
        self._index = Index(strings)

    def scores(self, query: Query) -> list[list[float]]:
        """Returns a score from 0 to 1 for each passage of each text."""
        masks = self._index.matches(query)
        weights, first, scores = Weights(query, masks[: self._count]), 0, []
        for number, own in enumerate(self._passages):
            labels = {start: masks[at] for start, at in self._labels[number].items()}
            title = masks[self._count + number]
            scores.append(_in_context(own, masks[first : first + len(own)], labels, title, weights))
            first += len(own)
        return scores


def _in_context(
    passages: Sequence[Passage], masks: list[int], labels: dict[int, int], title: int, weights: Weights
) -> list[float]:
    worth, scores, echo, heading, before = weights.of, [], 0.0, 0, 0
    of_title = worth(title)
    section: object = ()
    for passage, own, following, after in zip(passages, masks, [*passages[1:], None], [*masks[1:], 0], strict=False):
        if passage.labels != section:
            section, heading, before, echo = passage.labels, 0, 0, 0.0
            for label in passage.labels:
                heading |= labels[label.start]
        if after and following and following.labels != section:
            after = 0
        if near := own | heading | after | before:
            # Each term counts once, with the weight of the best place where it occurs.
            score = worth(own) + _IN_HEADING * worth(heading & ~own) + _AFTER * worth(after & ~(own | heading))
            score += _BEFORE * worth(before & ~(own | heading | after))
            score = (1 - _TITLE_SHARE) * (score + _IN_TITLE * worth(title & ~near)) + _TITLE_SHARE * of_title
        else:
            score = (1 - _TITLE_SHARE) * _IN_TITLE * of_title
        echo = max(_FADE * echo, _ECHO * score)
        scores.append(max(score, echo))
        before = own
    return scores


def score_whole(query: Query, texts: Sequence[str]) -> list[float]:
    """Scores short texts, such as a search's results, without splitting them. Earlier ones get a little more."""
    masks = Index(texts).matches(query)
    worth = Weights(query, masks).of
    return [(1 - _GIVEN_ORDER) * worth(mask) + _GIVEN_ORDER * 5 / (5 + at) for at, mask in enumerate(masks)]

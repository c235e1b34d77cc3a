"""The `lexical` ranker: scores passages by the query's terms in and around them, the rare terms most."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from itertools import accumulate, count
from operator import or_
from typing import NamedTuple

from pagetext.document import Document, Section
from pagetext.ranking.languages import COMMON_WORDS
from pagetext.ranking.passages import Passage
from pagetext.ranking.terms import Query, find, fold

# The parts of a passage's score. The first three are for the query's terms in the passage, in it or its headings,
# and in those or its neighbours.
_OWN = _WITH_HEADINGS = _WITH_NEIGHBOURS = 0.25
_SECTION = 0.4  # for its section as a whole, by BM25
_NAMED = 0.6  # for a heading that says nothing but what the query names
_INHERITED = 0.9  # the share of that for the sections under it, such as a setting's values
_TITLE = 0.25
_EXAMPLE = 1.15  # the factor for code, steps and rows, which have few words to match
# How much of a better score carries over to the next passage. An example shows what the text before it says.
_CARRIED, _CARRIED_TO_AN_EXAMPLE = 0.1, 0.5
_MOST = _EXAMPLE * (_OWN + _WITH_HEADINGS + _WITH_NEIGHBOURS + _SECTION + _NAMED + _TITLE)
_SECTION_CHARS = 600  # the length at which a section's one mention of a term counts half
_RARITY_POWER = 0.75  # dampens rarity (IDF), since pages found for a query are full of its key terms
_PHRASE = 0.5  # added for two terms that follow each other as in the query
_PHRASE_GAP_CHARS = 6
_GIVEN_ORDER = 0.2
_BY_CHANCE = 0.002  # a term in this share of the passages counts half towards `Match.support`

_BRACKETS = re.compile(r"[(\[<].*")
# A parameter is the subject of the sentence that names it, and not of the whole entry.
_PARAMETERS = re.compile(r"(?<=\w)\([^()]*\)")
_QUALIFIER = re.compile(r".*\w\.(?=[^\W\d])|^class ")
_WORD = re.compile(r"[^\W\d_]+")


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
            offsets, bit = find(term, query.language, self._text), 1 << number
            reach = len(query.terms[number - 1].word) + _PHRASE_GAP_CHARS
            for at in offsets:
                before = bisect_right(previous, at)
                follows = before and at - previous[before - 1] <= reach
                masks[bisect_right(ends, at)] |= bit | bit << count if follows else bit
            previous = offsets
        return masks


class Weights:
    """Scores a bitmask from `Index.matches`. All the terms, in the query's order, score 1."""

    def __init__(self, query: Query, masks: Sequence[int], in_headings: int = 0) -> None:
        matched = list(Counter(filter(None, masks)).items())
        expected = [term.weight * query.expects(number) for number, term in enumerate(query.terms)]
        rarities, needed, supported = [], [], 0.0
        for number, term in enumerate(query.terms):
            holders = sum(times for mask, times in matched if mask >> number & 1)
            rarity = math.log(1 + (len(masks) - holders + 0.5) / (holders + 0.5)) ** _RARITY_POWER
            # A term that is in no string, such as a misspelt one, must not outweigh those that were found.
            rarities.append(term.weight * (rarity if holders else 1.0))
            needed.append(expected[number] * rarity)
            if mentions := holders or in_headings >> number & 1:
                supported += expected[number] * mentions / (mentions + _BY_CHANCE * len(masks))
        self.support = supported / (sum(expected) or 1.0)
        phrases = [_PHRASE * min(pair) for pair in zip([0.0, *rarities], rarities, strict=False)]
        total = sum(rarities) + sum(phrases)
        self.shares = [each / total for each in rarities + phrases]
        self.of = cache(partial(_share, self.shares, 1.0))
        self.fit = cache(partial(_share, needed + [0.0] * len(phrases), sum(needed) or 1.0))


def _share(values: Sequence[float], whole: float, mask: int) -> float:
    total = 0.0
    while mask:
        top = mask.bit_length() - 1
        total += values[top]
        mask ^= 1 << top
    return total / whole


class Match(NamedTuple):
    score: float  # from 0 to 1
    terms: int  # a bitmask of the query's terms in the passage or its headings
    name: int  # of those in its heading, if that is one of several that the query names
    fit: float  # the share of the query that is in or around it, where a term that no page has counts as the rarest
    support: float  # the share that the pages have anywhere, where a stray mention in much text counts little


class Matches(NamedTuple):
    """How one document's passages match a query. Most passages are dropped, so a `Match` is made only on demand."""

    scores: list[float]
    terms: list[int]
    names: list[int]
    near: list[int]  # the terms in or around each passage
    weights: Weights

    def of(self, at: int) -> Match:
        weights = self.weights
        return Match(self.scores[at], self.terms[at], self.names[at], weights.fit(self.near[at]), weights.support)


class Corpus:
    """The passages of several documents. A term's rarity is counted across them all, so their scores compare."""

    def __init__(
        self, documents: Sequence[Document], titles: Sequence[str], passages: Sequence[Sequence[Passage]]
    ) -> None:
        self._documents, self._passages = documents, passages
        strings = [each.text[one.start : one.end] for each, own in zip(documents, passages, strict=True) for one in own]
        self._count = len(strings)
        self._places: list[tuple[int, dict[int, int]]] = []  # of each document's headings, and of what passages need
        for document, title, own in zip(documents, titles, passages, strict=True):
            needed = {each.start: each.end for passage in own for each in passage.needs}
            self._places.append((len(strings) + len(needed), dict(zip(needed, count(len(strings))))))
            strings += [document.text[start:end] for start, end in needed.items()]
            strings += [title, *map(_searchable, document.sections[1:])]
        self._index = Index(strings)

    def matches(self, query: Query) -> list[Matches]:
        """How well each passage of each document matches."""
        masks = self._index.matches(query)
        weights = Weights(query, masks[: self._count], in_headings=reduce(or_, masks[self._count :], 0))
        first, found = 0, []
        for document, own, (at, needed) in zip(self._documents, self._passages, self._places, strict=True):
            headings, in_passages = masks[at : at + len(document.sections)], masks[first : first + len(own)]
            in_needs = {start: masks[place] for start, place in needed.items()}
            sections = _sections(document, own, in_passages, headings, query, weights)
            found.append(_in_context(own, in_passages, in_needs, sections, headings[0], weights))
            first += len(own)
        return found


def _searchable(section: Section) -> str:
    """A heading's words. Its fragment often has those that the heading leaves to its context."""
    return " ".join((_PARAMETERS.sub("", section.title), *section.fragments[:1]))


def _sections(
    document: Document,
    passages: Sequence[Passage],
    masks: list[int],
    headings: list[int],
    query: Query,
    weights: Weights,
) -> list[tuple[int, int, float]]:
    """For each section: the terms in its headings, its `Match.name`, and the score that its passages share."""
    chars = [0] * len(headings)
    mentions: dict[int, list[int]] = {}
    for passage, mask in zip(passages, masks, strict=True):
        chars[passage.section] += passage.end - passage.start
        if mask:
            mentions.setdefault(passage.section, []).append(mask)
    named = [
        _named(section.title, query) if mask else 0.0 for section, mask in zip(document.sections, headings, strict=True)
    ]
    # When a query names several sections side by side, as in "soft vs hard", each stands for all of those names.
    together: dict[object, int] = defaultdict(int)
    for section, mask, share in zip(document.sections, headings, named, strict=True):
        together[section.parent] |= mask if share == 1 else 0
    above = {document.sections[0]: (0, 0.0)}
    found = []
    for at, section in enumerate(document.sections):
        own = headings[at] if at else 0
        names = together[section.parent] if own and named[at] == 1 else own
        path, inherited = above[section.parent or section]
        path, score = path | names, max(_NAMED * named[at] ** 2 * weights.of(names), _INHERITED * inherited)
        above[section] = path, score
        if path or at in mentions:
            counts: dict[int, int] = defaultdict(int)
            for mask, times in [*Counter(mentions.get(at, ())).items(), (path, 2)]:
                while mask:
                    counts[top := mask.bit_length() - 1] += times
                    mask ^= 1 << top
            half = (1 + chars[at] / _SECTION_CHARS) / 2
            score += _SECTION * sum(weights.shares[term] * times / (times + half) for term, times in counts.items())
        found.append((path, own if names != own else 0, score))
    return found


def _named(title: str, query: Query) -> float:
    """The share of a heading's words that the query has, without a signature's parameters. A term may list synonyms."""
    synonyms = _BRACKETS.sub("", title[:200]).split(", ")
    # `os.path.join` is also called `join`.
    names = (_WORD.findall(fold(name)) for each in synonyms for name in (each, _QUALIFIER.sub("", each)))
    common = COMMON_WORDS[query.language]
    telling = ([word for word in words if word not in common] or words for words in names if words)
    return max((sum(map(query.has, words)) / len(words) for words in telling), default=0.0)


def _in_context(
    passages: Sequence[Passage],
    masks: list[int],
    needs: dict[int, int],
    sections: list[tuple[int, int, float]],
    title: int,
    weights: Weights,
) -> Matches:
    worth, scores, all_terms, names, all_near = weights.of, [], [], [], []
    of_title, last, previous = _TITLE * worth(title), len(passages) - 1, 0.0
    for at, (start, _, section, inline, needed) in enumerate(passages):
        terms, name, score = sections[section]
        terms |= (own := masks[at])
        for each in needed:
            if each.start < start:
                terms |= needs[each.start]
        near = terms
        if at and passages[at - 1].section == section:
            near |= masks[at - 1]
        else:
            previous = 0.0
        if at < last and passages[at + 1].section == section:
            near |= masks[at + 1]
        if near:
            score += _OWN * worth(own) + _WITH_HEADINGS * worth(terms) + _WITH_NEIGHBOURS * worth(near)
        if previous > score:
            score += (previous - score) * (_CARRIED if inline else _CARRIED_TO_AN_EXAMPLE)
        previous = score
        scores.append(((score if inline else _EXAMPLE * score) + of_title) / _MOST)
        all_terms.append(terms)
        names.append(name)
        all_near.append(near and near | title)
    return Matches(scores, all_terms, names, all_near, weights)


def score_whole(query: Query, texts: Sequence[str]) -> list[float]:
    """Scores short texts, such as a search's results, without splitting them. Earlier ones get a little more."""
    masks = Index(texts).matches(query)
    worth = Weights(query, masks).of
    return [(1 - _GIVEN_ORDER) * worth(mask) + _GIVEN_ORDER * 5 / (5 + at) for at, mask in enumerate(masks)]

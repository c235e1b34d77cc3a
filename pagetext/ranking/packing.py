"""Chooses the passages that say most in the fewest characters."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pagetext.ranking.candidates import Candidate
from pagetext.ranking.evidence import Draft, Source, SourceText
from pagetext.ranking.terms import Query, names, vocabulary

_SHARPNESS = 4  # how much more a good match is worth than a fair one
_BASE_COST = 400  # added to each passage's length, or tiny passages would always win
_POOR = 0.3  # a passage with less than this share of the best score is left out
_NEW_TERM = 2  # the factor for a passage with a term of the query that the reply lacks
_NEW_NAME = 4  # and for the opening of each of several sections that the query names
# A passage of a short section is raised this share of the way to the section's best. Longer sections get far less.
_WHOLE, _SHORT_SECTION_CHARS = 0.6, 1000
_NEW_WORDS, _SUPPORT = 0.3, 0.2  # exponents; see `_Turn._novelty` and `_Turn._count_support`


class _Option:
    def __init__(self, document: int, candidate: Candidate, language: str) -> None:
        self.document, self.candidate, self._language = document, candidate, language
        passage, *needs = candidate.parts
        # In prose under no heading, pages repeat each other and agree on names. An entry of a manual is wanted
        # whole, though each sentence has the words of the last.
        is_entry = passage.headings and passage.headings[-1].line
        self._running_text = passage.text if passage.inline and not is_entry else ""
        self.names = names(self._running_text, language)
        # The length of each heading, lead-in and the like that is shown with the passage, by page and place.
        self.frame: dict[tuple[int, int], int] = {}
        if passage.headings or needs:
            self.frame = {(document, each.start): len(each.line) for each in passage.headings if each.line}
            self.frame |= {(document, each.start): len(each.text) for each in needs}

    @cached_property
    def words(self) -> frozenset[str]:
        return vocabulary(self._running_text, self._language)


def pack(
    documents: Sequence[SourceText], candidates: Sequence[Sequence[Candidate]], queries: Sequence[Query], max_chars: int
) -> tuple[str, tuple[Source, ...]]:
    """The reply's text and its sources. It ends at `max_chars`, or sooner if what is left is poor."""
    options = [_Option(at, each, queries[0].language) for at, own in enumerate(candidates) for each in own]
    draft, said = Draft(documents, max_chars), set[str]()
    turns = [_Turn(number, query, options, draft, said) for number, query in enumerate(queries)]
    while turns:
        # The query that has had the fewest characters chooses next.
        turn = min(turns, key=lambda each: each.spent)
        if (option := turn.best()) is None:
            turns.remove(turn)
            continue
        before = draft.size
        if draft.add(option.document, option.candidate.parts, option.candidate.scores[turn.number]):
            turn.spent += draft.size - before
            said |= option.words
            for each in turns:
                each.took(option)
    return draft.render()


def _with_short_sections_whole(options: Sequence[_Option], query: int) -> list[float]:
    """The options' scores. The last step of a short procedure is wanted though only the first has the query's words."""
    best: dict[tuple[int, int], float] = defaultdict(float)
    for option in options:
        for heading in option.candidate.parts[0].headings[-1:]:
            key = option.document, heading.start
            best[key] = max(best[key], option.candidate.scores[query])
    scores = []
    for option in options:
        score = own = option.candidate.scores[query]
        for heading in option.candidate.parts[0].headings[-2:]:
            pull = _WHOLE * min(1.0, _SHORT_SECTION_CHARS / heading.chars) ** 3
            score = max(score, own + pull * (best[option.document, heading.start] - own))
        scores.append(score)
    return scores


class _Turn:
    """A priority queue of passages for one query.

    An entry's value is recomputed when it is popped, since each passage chosen can lower the value of the others.
    """

    def __init__(self, number: int, query: Query, options: Sequence[_Option], draft: Draft, said: set[str]) -> None:
        self.number, self.spent = number, 0
        self._draft, self._said = draft, said
        top = max((option.candidate.scores[number] for option in options), default=0.0) or 1.0
        least = 0.0 if query.is_foreign else _POOR * top  # across languages, a low score says little
        scores = _with_short_sections_whole(options, number)
        self._options = [option for option, score in zip(options, scores, strict=True) if score >= least]
        self._relevance = [(score / top) ** _SHARPNESS for score in scores if score >= least]
        self._asked = frozenset(term.stem or term.word for term in query.terms)
        self._missing = (1 << len(query.terms)) - 1  # the terms that no chosen passage has
        self._names: set[int] = set()  # of the sections that the query names and the reply has
        self._support = self._count_support()
        self._left = set(range(len(self._options)))
        self._paid: set[tuple[int, int]] = set()
        self._under: dict[tuple[int, int], list[int]] = defaultdict(list)
        for at, option in enumerate(self._options):
            for key in option.frame:
                self._under[key].append(at)
        self._heap = [(-self._worth(at), at) for at in self._left]
        heapq.heapify(self._heap)

    def best(self) -> _Option | None:
        while self._heap:
            _, at = heapq.heappop(self._heap)
            option = self._options[at]
            if at not in self._left or len(option.candidate.parts[0].text) > self._draft.room:
                continue
            entry = -self._worth(at), at
            if self._leads(entry):
                entry = entry[0] * self._novelty(at), at
            if self._leads(entry):
                self._left.remove(at)
                return option
            heapq.heappush(self._heap, entry)
        return None

    def _leads(self, entry: tuple[float, int]) -> bool:
        return not self._heap or entry <= self._heap[0]

    def took(self, option: _Option) -> None:
        """Requeues the passages that cost less, since they share a heading or lead-in with this one."""
        self._missing &= ~option.candidate.matches[self.number].terms
        if option.candidate.parts[0].opens:
            self._names.add(option.candidate.matches[self.number].name)
        keys = option.frame.keys() - self._paid
        self._paid |= keys
        for at in {at for key in keys for at in self._under.get(key, ())} & self._left:
            heapq.heappush(self._heap, (-self._worth(at), at))

    def _count_support(self) -> dict[int, dict[str, float]]:
        """For each proper name in each page, how relevant the other pages' passages with that name are."""
        by_page: dict[int, dict[str, float]] = {}
        for option, relevance in zip(self._options, self._relevance, strict=True):
            own = by_page.setdefault(option.document, {})
            for name in option.names - self._asked:
                own[name] = max(relevance, own.get(name, 0.0))
        total: dict[str, float] = defaultdict(float)
        for own in by_page.values():
            for name, relevance in own.items():
                total[name] += relevance
        return {
            at: {name: max(0.0, total[name] - relevance) ** _SUPPORT for name, relevance in own.items()}
            for at, own in by_page.items()
        }

    def _worth(self, at: int) -> float:
        """Relevance for each character, raised for terms that the reply lacks and names that other pages give too."""
        option = self._options[at]
        cost = _BASE_COST + len(option.candidate.parts[0].text)
        if option.frame:
            cost += sum(chars for key, chars in option.frame.items() if key not in self._paid)
        new_names = option.names - self._said - self._asked
        gain = 1 + math.fsum(map(self._support[option.document].__getitem__, new_names))
        match = option.candidate.matches[self.number]
        if match.terms & self._missing:
            gain *= _NEW_TERM
        if match.name and match.name not in self._names and option.candidate.parts[0].opens:
            gain *= _NEW_NAME
        return float(self._relevance[at] * gain / cost)

    def _novelty(self, at: int) -> float:
        """A factor for the share of the passage's words that the reply lacks.

        It is at most 1, so it need only be computed for an entry that would be the best without it.
        """
        words = self._options[at].words
        return float(((len(words - self._said) + 0.01) / (len(words) + 0.01)) ** _NEW_WORDS)

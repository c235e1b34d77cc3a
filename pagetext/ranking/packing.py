"""Chooses the passages that say most in the fewest characters, and writes them out as numbered sources."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pagetext.characters import one_line
from pagetext.ranking.candidates import Candidate
from pagetext.ranking.citation import cited
from pagetext.ranking.evidence import Document, Quote, Source
from pagetext.ranking.excerpt import Excerpt, Part, parts_of
from pagetext.ranking.passages import Passage, heading_text
from pagetext.ranking.terms import Query, names, vocabulary

_MAX_TITLE_CHARS = 150
_SOURCE_BREAK = "\n\n"
_SHARPNESS = 2.2  # how much more a good match is worth than a fair one
_BASE_COST = 100  # added to each passage's length, or tiny passages would always win
# The exponents of the factors in a passage's value. See `_Turn._worth`, `_novelty` and `_count_support`.
_NEW_WORDS, _NEW_NAMES, _AGREEMENT, _SUPPORT = 0.3, 0.5, 0.5, 0.3
_MAX_NAMES = 6
_WORTH_OF_A_REPEAT = 0.01


@dataclass
class _Option:
    document: int
    passage: Passage
    scores: tuple[float, ...]
    text: str
    language: str
    names: frozenset[str]

    @cached_property
    def words(self) -> frozenset[str]:
        return vocabulary(self.text, self.language)


def pack(
    documents: Sequence[Document], candidates: Sequence[Sequence[Candidate]], queries: Sequence[Query], max_chars: int
) -> tuple[str, tuple[Source, ...]]:
    options, language = [], queries[0].language
    for at, own in enumerate(candidates):
        for passage, scores in own:
            text = documents[at].text[passage.start : passage.end]
            options.append(_Option(at, passage, scores, text, language, names(text, language)))
    draft = _Draft(documents, max_chars)
    turns = [_Turn(number, query, options, draft) for number, query in enumerate(queries)]
    while turns:
        # The query that has had the fewest characters chooses next.
        turn = min(turns, key=lambda each: each.spent)
        if (option := turn.best()) is None:
            turns.remove(turn)
            continue
        before, opens = draft.size, option.document not in draft.excerpts
        if draft.add(option, option.scores[turn.number]):
            turn.spent += draft.size - before
            for each in turns if opens else ():
                each.reconsider(option.document)
    return draft.render()


class _Draft:
    """The passages chosen so far, and their total size."""

    def __init__(self, documents: Sequence[Document], max_chars: int) -> None:
        self.documents, self._max_chars = documents, max_chars
        self.headers = [_header(each) for each in documents]
        self.excerpts: dict[int, Excerpt] = {}
        self.words: set[str] = set()
        self.size = -len(_SOURCE_BREAK)
        self._chosen: dict[tuple[int, int], tuple[Passage, float]] = {}
        self._texts: set[str] = set()

    @property
    def room(self) -> int:
        return self._max_chars - self.size

    def add(self, option: _Option, score: float) -> bool:
        at, passage = option.document, option.passage
        text = self.documents[at].text
        words = " ".join(option.text.casefold().split())
        if words in self._texts:
            return False
        excerpt = self.excerpts.get(at) or Excerpt(text, len, mark_ends=False)
        header = 0 if excerpt.parts else len(f"{_SOURCE_BREAK}[{len(self.excerpts) + 1}] {self.headers[at]}\n")
        before = excerpt.size
        if not excerpt.add(parts_of(passage), before + self.room - header):
            return False
        if header:
            self.words |= vocabulary(self.documents[at].title[:_MAX_TITLE_CHARS], option.language)
        self.excerpts[at] = excerpt
        self.size += header + excerpt.size - before
        self.words |= option.words
        self._texts.add(words)
        self._chosen[at, passage.start] = passage, score
        return True

    def render(self) -> tuple[str, tuple[Source, ...]]:
        texts, sources = [], []
        for number, (at, excerpt) in enumerate(self.excerpts.items(), 1):
            sources.append(Source(at, self._quotes(at, excerpt)))
            headings = [part for part in excerpt.parts if part.kind == "heading"]
            if headings == excerpt.parts[:1]:  # an excerpt with only one section needs no heading
                del excerpt.parts[0]
            texts.append(cited(number, self.headers[at], excerpt.render()))
        return _SOURCE_BREAK.join(texts), tuple(sources)

    def _quotes(self, at: int, excerpt: Excerpt) -> tuple[Quote, ...]:
        """Builds a document's quotes, merging parts that are adjacent in the page into one quote."""
        runs: list[list[Part]] = []
        for part in excerpt.parts:
            if part.kind in ("heading", "page"):
                runs.append([])
            elif runs and runs[-1] and excerpt.touch(runs[-1][-1], part):
                runs[-1].append(part)
            else:
                runs.append([part])
        text, quotes = self.documents[at].text, []
        owners = {
            part.start: chosen
            for part in excerpt.parts
            if (chosen := self._chosen.get((at, part.start)))
            for part in parts_of(chosen[0])
        }
        for run in filter(None, runs):
            passage, score = max((owners[part.start] for part in run), key=lambda each: each[1])
            start, end = run[0].start, run[-1].end
            quotes.append(Quote(text[start:end], heading_of(text, passage), round(score, 3), start, end))
        return tuple(quotes)


class _Turn:
    """A priority queue of passages for one query.

    An entry's value is recomputed when it is popped, since each passage chosen can lower the value of the others.
    """

    def __init__(self, number: int, query: Query, options: Sequence[_Option], draft: _Draft) -> None:
        self.number, self.spent = number, 0
        self._options, self._draft = options, draft
        self._asked = frozenset(term.stem or term.word for term in query.terms)
        top = max((option.scores[number] for option in options), default=0.0) or 1.0
        self._relevance = [(option.scores[number] / top) ** _SHARPNESS + 1e-9 for option in options]
        self._support = self._count_support()
        self._left = set(range(len(options)))
        self._heap = [(-self._worth(at), at) for at in self._left]
        heapq.heapify(self._heap)

    def best(self) -> _Option | None:
        while self._heap:
            _, at = heapq.heappop(self._heap)
            option = self._options[at]
            if at not in self._left or len(option.text) > self._draft.room:
                continue
            entry = -self._worth(at) * self._novelty(at), at
            if not self._heap or entry <= self._heap[0]:
                self._left.remove(at)
                return option
            heapq.heappush(self._heap, entry)
        return None

    def reconsider(self, document: int) -> None:
        """Requeues a newly cited document's other passages, which cost less once its title and URL are included."""
        for at in self._left:
            if self._options[at].document == document:
                heapq.heappush(self._heap, (-self._worth(at), at))

    def _count_support(self) -> dict[int, dict[str, float]]:
        """For each proper name in each page, how relevant the other pages' passages with that name are."""
        by_page: dict[int, dict[str, float]] = {}
        for option, relevance in zip(self._options, self._relevance, strict=True):
            own = by_page.setdefault(option.document, {})
            for name in option.names - self._asked:
                if relevance > own.get(name, 0.0):
                    own[name] = relevance
        total: dict[str, float] = defaultdict(float)
        for own in by_page.values():
            for name, relevance in own.items():
                total[name] += relevance
        return {
            at: {name: (total[name] - relevance) ** _SUPPORT for name, relevance in own.items()}
            for at, own in by_page.items()
        }

    def _worth(self, at: int) -> float:
        """Relevance per character, boosted for proper names not yet included, most if other pages also have them."""
        option, draft = self._options[at], self._draft
        cost = _BASE_COST + len(option.text)
        if option.document not in draft.excerpts:
            cost += len(draft.headers[option.document])
        new_names = option.names - draft.words - self._asked
        agreed = math.fsum(map(self._support[option.document].__getitem__, new_names))
        gain = (1 + min(_MAX_NAMES, len(new_names))) ** _NEW_NAMES * (1 + agreed) ** _AGREEMENT
        return float(self._relevance[at] * gain / cost)

    def _novelty(self, at: int) -> float:
        """A factor for the share of the passage's words that are not yet in the draft.

        It is at most 1, so it need only be computed for an entry that is popped.
        """
        words = self._options[at].words
        new = len(words - self._draft.words) / len(words) if words else 0.0
        return float(max(_WORTH_OF_A_REPEAT, new**_NEW_WORDS))


def heading_of(text: str, passage: Passage) -> str:
    """The nearest heading, or else the page mark."""
    labels = [label for label in passage.labels if label.kind in ("page", "heading")]
    return heading_text(text[labels[-1].start : labels[-1].end]) if labels else ""


def _header(document: Document) -> str:
    title = one_line(document.title[: 4 * _MAX_TITLE_CHARS])
    if len(title) > _MAX_TITLE_CHARS:
        title = f"{title[: _MAX_TITLE_CHARS - 1].rstrip()}…"
    published = f"({str(document.published)[:10]})" if document.published else ""
    return " ".join(filter(None, (title, published, one_line(document.url))))

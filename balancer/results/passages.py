"""Cuts long texts down to the passages that best match a query."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from providers.parsing.relevance import fold, is_unspaced, query_terms

_GAP = " … "
_MAX_TERMS = 40
_NEIGHBOUR_SHARE = 0.3  # an answer often sits beside the sentence or heading that names its subject
_FADE = 0.8  # and spare room is better spent on what follows a match than on the page's opening
# A sentence or a line; failing that, about 200 characters that end at a pause.
_PASSAGE = re.compile(
    r"\s*(?:[^\n]{1,240}?(?:[.!?](?<!\b\w\.)[\"')\]]?(?=\s)|[。！？；][”」）]?|(?=\n)|\Z)|[^\n]{100,200}[\s,，、]|[^\n]{1,200})"
)
_MAX_SENTENCES = 50_000  # more passages than this would take seconds
_CHUNK = re.compile(r".{100,200}\n|.{1,200}", re.DOTALL)
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|es|e|y|ies)$|(?<=[a-z]{3})s$")


def size(text: str) -> int:
    """The most that the text takes up in a reply: escaped in JSON, or with each line indented by three."""
    return (
        len(json.dumps(text, ensure_ascii=False))
        - 2
        + 3 * sum(map(text.count, "\x85\u2028\u2029"))
        + 2 * text.count("\n")
    )


class Excerpt:
    """One text in passages, each with its worth."""

    def __init__(self, text: str, terms: Sequence[tuple[str, re.Pattern[str]]]) -> None:
        self._text = text
        splitter = _PASSAGE if sum(map(text.count, "\n.。")) <= _MAX_SENTENCES else _CHUNK
        self._passages = [each[0] for each in splitter.finditer(text.rstrip())]  # findall would hold the GIL
        self._terms = terms
        self.matches = [self._terms_in(fold(passage)) for passage in self._passages]
        self._worths = [0.0] * len(self._passages)
        self._weights: dict[str, float] = {}

    def weigh(self, weights: dict[str, float]) -> None:
        own = [0.0, *(sum(weights[term] for term in terms) for terms in self.matches), 0.0]
        echo = list(accumulate(own, lambda before, worth: max(worth, _FADE * before)))
        self._worths = [own[at] + _NEIGHBOUR_SHARE * max(echo[at - 1], own[at + 1]) for at in range(1, len(own) - 1)]
        self._weights = weights

    @property
    def best(self) -> float:
        return max(self._worths, default=0.0)

    def cut(self, room: int) -> str:
        """The best passages in their own order, with the gaps marked. With no match, that is the opening."""
        if size(self._text) <= room:
            return self._text
        ranking = sorted(range(len(self._passages)), key=lambda at: -self._worths[at])
        kept: set[int] = set()
        seen: set[str] = set()
        left = room - len(_GAP)
        for at in ranking:
            passage = self._passages[at]
            if self.matches[at] and passage.strip() in seen:
                continue
            needed = size(passage) + len(_GAP) * (1 - (at - 1 in kept) - (at + 1 in kept))
            if needed > left:
                break
            left -= needed
            kept.add(at)
            seen.add(passage.strip())
        if not kept:
            return self._window(ranking[0], room) if ranking else ""
        parts = [
            self._passages[at] if at - 1 in kept or not at else _GAP + self._passages[at].lstrip()
            for at in sorted(kept)
        ]
        return ("".join(parts) + ("" if len(self._passages) - 1 in kept else _GAP)).strip()

    def _terms_in(self, folded: str) -> list[str]:
        return [term for term, pattern in self._terms if term in folded and pattern.search(folded)]

    def _window(self, at: int, room: int) -> str:
        """Part of one passage, around its rarest term."""
        passage = self._passages[at].strip()
        rarest = max(self.matches[at], key=self._weights.__getitem__, default="")
        start = max(0, min(fold(passage).find(rarest) - room // 3, len(passage) - room + 2))
        opening = "…" if start else ""
        text = passage[start : start + room]
        while text and size(f"{opening}{text}…") > room:
            text = text[:-1]
        return f"{opening}{text.strip()}…" if text.strip() else ""


def excerpts(texts: Sequence[str], query: str) -> list[Excerpt]:
    """Terms count by their rarity across all the texts, so that the texts' worths can be compared."""
    stems = dict.fromkeys(_ENDING.sub("", term) for term in query_terms(query)[:_MAX_TERMS])
    found = _weighed(texts, stems)
    if not any(each.best for each in found) and (characters := dict.fromkeys(filter(is_unspaced, "".join(stems)))):
        return _weighed(texts, characters)  # a word can be one character, which no pair finds
    return found


def _weighed(texts: Sequence[str], stems: Iterable[str]) -> list[Excerpt]:
    terms = [(stem, _pattern(stem)) for stem in stems]
    found = [Excerpt(text, terms) for text in texts]
    counts = Counter(term for each in found for matched in each.matches for term in matched)
    passages = sum(len(each.matches) for each in found)
    weights = {term: math.log(1 + (passages - count + 0.5) / (count + 0.5)) for term, count in counts.items()}
    for each in found:
        each.weigh(weights)
    return found


def _pattern(stem: str) -> re.Pattern[str]:
    """A Latin stem must open a word; a short one or a number must be all of it."""
    if not stem.isascii():
        return re.compile(re.escape(stem))
    ending = r"(?![0-9])" if stem.isdigit() else r"s?(?![a-z])" if len(stem) < 4 else ""
    return re.compile(rf"(?<![a-z0-9]){re.escape(stem)}{ending}")

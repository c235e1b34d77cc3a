"""Groups candidates into the stretches of text that a model reads, and applies its scores to them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pagetext.ranking.candidates import Lists
from pagetext.ranking.reranker import best_first, rescaled

MAX_WINDOW_CHARS = 450

_MODEL_SHARE = 0.55
_MAX_SHOWN_CHARS = 900
_WINDOWS_A_SECTION = 3  # so that the model sees many entries of a manual, and not one long one


class Window(NamedTuple):
    page: int
    members: range  # among that page's candidates
    text: str


def windows(lists: Lists, titles: Sequence[str], query: int, count: int, chars: int) -> list[Window]:
    """The query's best candidates, each with its neighbours up to `chars` and under its headings, best first."""
    places = [(page, at) for page, own in enumerate(lists) for at in range(len(own))]
    found: list[Window] = []
    taken: set[tuple[int, int]] = set()
    by_section: Counter[object] = Counter()
    for place in best_first([lists[page][at].scores[query] for page, at in places]):
        page, at = places[place]
        own = lists[page]
        headings = own[at].parts[0].headings
        is_entry = headings and headings[-1].line
        if (page, at) in taken or (is_entry and by_section[page, headings] >= _WINDOWS_A_SECTION):
            continue
        by_section[page, headings] += 1
        members = _around(lists, page, at, taken, chars)
        taken.update((page, each) for each in members)
        parts = sorted({part for each in members for part in own[each].parts})
        names = " > ".join(each.title[:100] for each in headings[-2:]) or titles[page]
        text = " ".join(" ".join(part.text for part in parts)[: 2 * _MAX_SHOWN_CHARS].split())
        found.append(Window(page, members, f"{names}\n{text}".strip()[:_MAX_SHOWN_CHARS]))
        if len(found) == count:
            break
    return found


def _around(lists: Lists, page: int, at: int, taken: set[tuple[int, int]], most: int) -> range:
    own = lists[page]

    def joins(left: int, right: int, new: int) -> bool:
        if not 0 <= new < len(own) or (page, new) in taken:
            return False
        one, other = own[min(new, right)].parts[0], own[min(new, right) + 1].parts[0]
        chars = own[max(new, right)].parts[0].end - own[min(new, left)].parts[0].start
        return other.follows(one) and chars <= most

    first = last = at
    while joins(first, last, last + 1):
        last += 1
    while joins(first, last, first - 1):
        first -= 1
    return range(first, last + 1)


def rescored(lists: Lists, query: int, read: Sequence[Window], model: Sequence[float]) -> Lists:
    """Blends the model's score for each window into those of its passages, which keep their order within it."""
    if not (votes := rescaled(model)):
        return lists
    scores = [[(1 - _MODEL_SHARE) * each.scores[query] for each in own] for own in lists]
    top = max(each.scores[query] for own in lists for each in own) or 1.0
    for window, vote in zip(read, votes, strict=True):
        own = scores[window.page]
        best = max(own[at] for at in window.members)
        for at in window.members:
            own[at] = (best + _MODEL_SHARE * top * vote) * (math.sqrt(own[at] / best) if best else 1.0)
    return [
        [
            each._replace(scores=(*each.scores[:query], score, *each.scores[query + 1 :]))
            for each, score in zip(own, new, strict=True)
        ]
        for own, new in zip(lists, scores, strict=True)
    ]

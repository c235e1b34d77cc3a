"""Groups candidates into the stretches of text that a model reads, and applies its scores to them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pagetext.ranking.candidates import Candidate, Lists
from pagetext.ranking.reranker import best_first, rescaled

MAX_WINDOW_CHARS = 450

_MODEL_SHARE = 0.5
_SPREAD = 0.6  # an exponent: how far a window's other passages fall behind its best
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
    """Blends the model's score for each window into those of its passages, which keep their order within it.

    A section goes by its best window, since models like prose better than the code that it explains. Under no
    heading, only a passage that the model did not read does.
    """
    if not (votes := rescaled(model)):
        return lists
    top = max(each.scores[query] for own in lists for each in own) or 1.0
    # A window's vote, and the best score by words among its passages.
    by_passage: dict[tuple[int, int], tuple[float, float]] = {}
    by_section: dict[object, tuple[float, float]] = {}
    for (page, members, _), vote in zip(read, votes, strict=True):
        verdict = vote, max(lists[page][at].scores[query] for at in members)
        by_passage |= {(page, at): verdict for at in members}
        section = page, lists[page][members[0]].parts[0].headings
        by_section[section] = max(verdict, by_section.get(section, verdict))

    def blended(page: int, at: int, candidate: Candidate) -> Candidate:
        own, headings = candidate.scores[query], candidate.parts[0].headings
        vote, best = by_section.get((page, headings), (0.0, own))
        if not headings:
            vote, best = by_passage.get((page, at), (vote, best))
        share = min(1.0, own / best) ** _SPREAD if best else 1.0
        score = ((1 - _MODEL_SHARE) * max(best, own) + _MODEL_SHARE * top * vote) * share
        return candidate._replace(scores=(*candidate.scores[:query], score, *candidate.scores[query + 1 :]))

    return [[blended(page, at, each) for at, each in enumerate(own)] for page, own in enumerate(lists)]

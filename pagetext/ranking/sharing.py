"""Shares a budget between texts that are each shown on their own, and cuts each to its best passages."""

from collections.abc import Sequence

from pagetext.ranking.candidates import Candidate
from pagetext.ranking.excerpt import Excerpt, opening, size

MIN_USEFUL_CHARS = 200
_MAX_MISFITS = 3


def share(
    texts: Sequence[str], ranks: Sequence[int], candidates: Sequence[Sequence[Candidate]], room: int
) -> list[str]:
    """Cuts the texts to fit in `room` characters in total. A text that is dropped becomes empty.

    If not all can keep a useful length, those with the lowest rank number, and then the best match, are kept.
    """
    sizes = [size(text) if len(text) <= room else len(text) for text in texts]
    best = [max((each.scores[0] for each in own), default=0.0) for own in candidates]
    order = sorted((at for at, text in enumerate(texts) if text), key=lambda at: (ranks[at], -best[at]))
    needed = sum(min(sizes[at], MIN_USEFUL_CHARS) for at in order)
    while len(order) > 1 and needed > room:
        needed -= min(sizes[order.pop()], MIN_USEFUL_CHARS)
    kept = [""] * len(texts)
    # Cut the lowest-priority texts first, so that any budget they leave unused goes to the best.
    while order:
        part = fair_share([sizes[at] for at in order], max(0, room))
        at = order.pop()
        if sizes[at] <= part:
            kept[at] = texts[at]
        else:
            kept[at] = _cut(candidates[at], part) if best[at] else opening(texts[at], part)
        room -= size(kept[at])
    return kept


def fair_share(lengths: Sequence[int], room: int) -> int:
    """The maximum length for each text, when short texts pass their unused share of `room` to the long ones."""
    for position, length in enumerate(sorted(lengths)):
        part = room // (len(lengths) - position)
        if length > part:
            return part
        room -= length
    return max(lengths, default=0)


def _cut(candidates: Sequence[Candidate], room: int) -> str:
    excerpt, seen, misfits = Excerpt(), set(), 0
    for parts, [score], _ in sorted(candidates, key=lambda each: -each.scores[0]):
        passage = parts[0]
        if score and (passage.text, passage.headings) in seen:
            continue
        seen.add((passage.text, passage.headings))
        if excerpt.add(parts, room):
            continue
        if not excerpt.parts:
            # The best passage does not fit with all its context. Shown alone, it cannot be mistaken for part of
            # another section, so the outer headings can go, and then the rest.
            nearest = [part._replace(headings=part.headings[-1:]) for part in parts]
            fits = excerpt.add(nearest, room) or excerpt.add([passage._replace(headings=())], room)
            return excerpt.render() if fits else opening(passage.text, room)
        if not score or (misfits := misfits + 1) >= _MAX_MISFITS:
            break
    return excerpt.render()

"""Questions about invented islands, for the demo's comparison. Each simulated provider finds a share of the answers."""

import random
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from bowen.demo.simulators.pages import SimPage, SimQuery, invent_pages

COMPARED = ("tavily", "brave", "firecrawl")

_SHARE_FOUND = {"tavily": 0.92, "exa": 0.9, "brave": 0.88, "firecrawl": 0.4}
_SHARE_FOUND_BY_OTHERS = 0.3
_ISLANDS = ("Arnholt", "Brisay", "Corvane", "Dunmere", "Eskern", "Farrowsey", "Gullan", "Hestay", "Inverly", "Jorsay")
# A question, the sentence that answers it, and the answer for each island in turn.
_SUBJECTS: tuple[tuple[str, str, Callable[[int], str]], ...] = (
    ("When was the lighthouse on {} built?", "The lighthouse on {} was built in {}.", lambda at: str(1811 + 9 * at)),
    ("How deep is the harbour of {}?", "The harbour of {} is {} deep.", lambda at: f"{11 + 3 * at} metres"),
    ("How long is the ferry ride to {}?", "The ferry ride to {} is {} long.", lambda at: f"{25 + 5 * at} minutes"),
    ("How many people live on {}?", "The people who live on {} number {}.", lambda at: str(140 + 83 * at)),
)


class Fact(NamedTuple):
    question: str
    answer: str
    sentence: str


FACTS = [
    Fact(question.format(island), answer(at), sentence.format(island, answer(at)))
    for (at, island), (question, sentence, answer) in product(enumerate(_ISLANDS), _SUBJECTS)
]
# By its path, the text of each page that has an answer.
PAGES = {f"/islands/{number}": f"Simulated: {fact.sentence}" for number, fact in enumerate(FACTS)}


def as_csv() -> str:
    return "\n".join(["question,answer", *(f"{each.question},{each.answer}" for each in FACTS)])


def finder(kind: str) -> Callable[[SimQuery], list[SimPage]]:
    """A simulator's `find_pages`. For these questions, its pages hold the answer only as often as its kind's share."""
    count = round(_SHARE_FOUND.get(kind, _SHARE_FOUND_BY_OTHERS) * len(FACTS))
    found = set(random.Random(kind).sample(range(len(FACTS)), count))
    numbers = {fact.question.casefold().rstrip("?"): number for number, fact in enumerate(FACTS)}

    def find_pages(asked: SimQuery) -> list[SimPage]:
        if (number := numbers.get(asked.text.casefold().rstrip("?"))) is None:
            return invent_pages(kind, asked)
        island, path = _ISLANDS[number // len(_SUBJECTS)], f"/islands/{number}"
        pages = invent_pages(kind, replace(asked, text=f"Holidays on {island}", count=min(asked.count, 4)))
        if pages and number in found and not asked.skipped:
            title, url = f"{island} (simulated almanac)", f"https://almanac.example{path}"
            pages[0] = replace(pages[0], title=title, url=url, snippet=PAGES[path])
        return pages

    return find_pages

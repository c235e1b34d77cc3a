"""The input and output types of `Ranking.evidence`."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class SourceText:
    url: str
    title: str
    text: str
    published: date | str | None = None
    rank: int = 1  # the best position that a provider gave it; only its order among the others counts


@dataclass(frozen=True, slots=True)
class Quote:
    """A passage as it is cited. It has a gap only between a part and what that needs, such as a row and its header."""

    text: str
    heading: str
    url: str  # with the section's fragment, where the page has one
    score: float
    spans: tuple[tuple[int, int], ...]  # where its parts are in the page's text, as `without_links` leaves that


@dataclass(frozen=True, slots=True)
class Source:
    document: int  # its index among the documents
    passages: tuple[Quote, ...]


@dataclass(frozen=True, slots=True)
class Evidence:
    text: str
    sources: tuple[Source, ...]  # the first is `[1]` in the text
    ranker: str
    notes: tuple[str, ...]
    weak: bool  # no page seems to answer

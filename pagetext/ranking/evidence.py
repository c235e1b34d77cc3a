"""The input and output types of `Ranking.evidence`."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class Document:
    url: str
    title: str
    text: str
    published: date | str | None = None
    rank: int = 1  # the best position that a provider gave it; only its order among the others counts


@dataclass(frozen=True, slots=True)
class Quote:
    """A passage as it is cited: `text` is the document's text from `start` to `end`."""

    text: str
    heading: str
    score: float
    start: int
    end: int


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

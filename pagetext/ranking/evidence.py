"""The input and output of `Ranking.evidence`, and how the chosen passages are written out as numbered sources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from pagetext.characters import one_line
from pagetext.ranking.excerpt import Excerpt, Part, joined_text

_MAX_TITLE_CHARS = 150
_SOURCE_BREAK = "\n\n"
# Closed code, or the start of a line that looks like a source's header.
_CODE_OR_CITATION = re.compile(
    r"^[ \t]*+(`{3,}+)[^`\n]*+\n(?:(?![ \t]*+\1)[^\n]*+\n)*+[ \t]*+\1`*+$|^\[(\d+)\](?= .*://)", re.MULTILINE
)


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


def cited(number: int, header: str, passages: str) -> str:
    """Formats one source for a reply's `text`.

    In a page's line that looks like a source header, `[1]` becomes `(1)`, so it cannot pass for another source.
    Code between fences stays exact.
    """
    passages = _CODE_OR_CITATION.sub(lambda found: f"({found[2]})" if found[2] else found[0], passages)
    return f"[{number}] {header}\n{passages}"


class Draft:
    """The passages chosen so far."""

    def __init__(self, documents: Sequence[SourceText], max_chars: int) -> None:
        self._documents, self._max_chars = documents, max_chars
        self._headers = [_header(each) for each in documents]
        self.excerpts: dict[int, Excerpt] = {}
        self.size = -len(_SOURCE_BREAK)
        self._chosen: dict[int, list[tuple[Sequence[Part], float]]] = {}
        self._texts: set[tuple[str, str]] = set()

    @property
    def room(self) -> int:
        return self._max_chars - self.size

    def add(self, at: int, parts: Sequence[Part], score: float) -> bool:
        """Adds a passage of that document with what it needs, unless it is a repeat or does not fit."""
        passage = parts[0]
        # "The default is on." says something else under each heading.
        heading = passage.headings[-1].line.lstrip("# ") if passage.headings else ""
        key = heading, " ".join(passage.text.casefold().split())
        if key in self._texts:
            return False
        excerpt = self.excerpts.get(at) or Excerpt(len)
        header = 0 if excerpt.parts else len(f"{_SOURCE_BREAK}[{len(self.excerpts) + 1}] {self._headers[at]}\n")
        before = excerpt.size
        if not excerpt.add(parts, before + self.room - header):
            return False
        self.excerpts[at] = excerpt
        self.size += header + excerpt.size - before
        self._texts.add(key)
        self._chosen.setdefault(at, []).append((parts, score))
        return True

    def render(self) -> tuple[str, tuple[Source, ...]]:
        texts = (
            cited(number, self._headers[at], excerpt.render())
            for number, (at, excerpt) in enumerate(self.excerpts.items(), 1)
        )
        return _SOURCE_BREAK.join(texts), tuple(Source(at, self._quotes(at)) for at in self.excerpts)

    def _quotes(self, at: int) -> tuple[Quote, ...]:
        """Merges the parts that follow each other in the page, or that need each other, into one quote."""
        reach: dict[int, int] = {}  # by a part's start, the start of the last part that belongs with it
        best: dict[int, tuple[float, Part]] = {}
        for parts, score in self._chosen[at]:
            first, last = min(parts).start, max(parts).start
            reach[first] = max(last, reach.get(first, 0))
            best[parts[0].start] = score, parts[0]
        runs: list[list[Part]] = []
        until = -1
        for part in self.excerpts[at].parts:
            if part.start <= until or (runs and part.follows(runs[-1][-1])):
                runs[-1].append(part)
            else:
                runs.append([part])
            until = max(until, reach.get(part.start, 0))
        return tuple(self._quote(at, run, *max(best[part.start] for part in run if part.start in best)) for run in runs)

    def _quote(self, at: int, run: list[Part], score: float, best: Part) -> Quote:
        url, headings = self._documents[at].url, run[0].headings or best.headings
        if fragment := next((each.fragment for each in reversed(headings) if each.fragment), ""):
            url = f"{url.partition('#')[0]}#{quote(fragment, safe='/:@!$&*+,;=')}"
        spans = tuple((part.start, part.end) for part in run)
        return Quote(joined_text(run), headings[-1].title if headings else "", url, round(score, 3), spans)


def _header(document: SourceText) -> str:
    title = one_line(document.title[: 4 * _MAX_TITLE_CHARS])
    if len(title) > _MAX_TITLE_CHARS:
        title = f"{title[: _MAX_TITLE_CHARS - 1].rstrip()}…"
    published = f"({str(document.published)[:10]})" if document.published else ""
    return " ".join(filter(None, (title, published, one_line(document.url))))

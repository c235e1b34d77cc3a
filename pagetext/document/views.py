"""A document's outline, and one section of it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from pagetext.document.markdown import parse
from pagetext.document.model import Document, Section
from pagetext.document.plain import plain_text
from pagetext.document.syntax import CONTINUED, closing_fence
from pagetext.pages import OutlineEntry

_WORD = re.compile(r"[^\W_]+")
_NOT_IN_A_SLUG = re.compile(r"[^\w\- .]")
_MAX_SLUG_CHARS = 60
_MAX_TOP_ENTRIES = 1000


class Selection(NamedTuple):
    """The part of a page that a caller asked for, as plain values that a worker can return."""

    text: str
    outline: list[OutlineEntry]  # of the sections inside the text
    found: bool  # false if the page has no such section, and the text is the whole page


def select(markdown: str, wanted: str, by_words: bool, plain: bool) -> Selection:
    """The section named by `wanted`, or else the whole page."""
    document = parse(markdown)
    text, entries = markdown, outline(document)
    section = find_section(document, wanted, by_words=by_words) if wanted else None
    if section:
        text = section_text(document, section)
        listed = zip(document.sections[1:], entries, strict=True)
        entries = [entry for each, entry in listed if section in each.path[:-1]]
    return Selection(plain_text(text) if plain else text, entries, found=bool(section) or not wanted)


def outline(document: Document) -> list[OutlineEntry]:
    return [
        OutlineEntry(section.title, len(section.path), name, section.end - section.start)
        for name, section in _named(document).items()
    ]


def top_outline(document: Document) -> list[OutlineEntry]:
    """The outline down to its top level, which is what a page that is cut comes with."""
    entries = outline(document)
    top = top_level(each.level for each in entries)
    return list(islice((each for each in entries if each.level <= top), _MAX_TOP_ENTRIES))


def top_outline_of(markdown: str) -> list[OutlineEntry]:
    return top_outline(parse(markdown))


def top_level(levels: Iterable[int]) -> int:
    """The first level that offers a choice. Many pages have one heading that holds all the others."""
    counts = Counter(levels)
    return min((level for level, count in counts.items() if count > 1), default=max(counts, default=0))


def find_section(document: Document, wanted: str, *, by_words: bool = True) -> Section | None:
    """The section that has this name in the outline, or this fragment, or else these words in its heading.

    A URL's fragment should be looked up without `by_words`, or `#top` would find "Top-level code".
    """
    named, sections = _named(document), document.sections[1:]
    name = wanted.strip().removeprefix("#")
    for spelling in (name, unquote(name)):
        if spelling in named:
            return named[spelling]
        if found := next((each for each in sections if spelling in each.fragments), None):
            return found
    if by_words:  # a heading may be copied from a passage as it stands there
        name = name.lstrip("# ").removesuffix(CONTINUED).rstrip()
    if not (words := _words(unquote(name))):
        return None
    titles = [(each, _words(each.title)) for each in sections]
    same = [each for each, title in titles if title == words or words in map(_words, each.fragments)]
    if same or not by_words:
        # `-a` and `-A` have the same words.
        return min(same, key=lambda each: each.title != name, default=None)
    # The words in a row, in the shortest heading that has them; or else spread over a heading and those above it.
    if holders := [(len(title), at) for at, (_, title) in enumerate(titles) if f" {words} " in f" {title} "]:
        return sections[min(holders)[1]]
    asked = set(words.split())
    for section, title in titles:
        if asked.intersection(title.split()) and asked <= set(_words(" ".join(s.title for s in section.path)).split()):
            return section
    return None


def section_text(document: Document, section: Section) -> str:
    """The section as Markdown, with its heading and subsections."""
    text = document.text[section.start : section.end].rstrip()
    return f"{document.fence}\n{text}\n{closing_fence(document.fence)}" if document.fence and section.parent else text


def _named(document: Document) -> dict[str, Section]:
    """Each section by its first fragment, or else by a name made from its title."""
    taken = {fragment for section in document.sections for fragment in section.fragments}
    named: dict[str, Section] = {}
    repeats: Counter[str] = Counter()
    for section in document.sections[1:]:
        if section.fragments and section.fragments[0] not in named:
            named[section.fragments[0]] = section
            continue
        name = slug = "-".join(_NOT_IN_A_SLUG.sub(" ", section.title.lower()).split())[:_MAX_SLUG_CHARS] or "section"
        while name in named or name in taken:
            repeats[slug] += 1
            name = f"{slug}-{repeats[slug]}"
        named[name] = section
    return named


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))

"""The part of a page that a caller asked for, as plain values that a worker can return."""

from typing import NamedTuple

from pagetext.document.markdown import parse
from pagetext.document.plain import plain_text
from pagetext.document.views import find_section, outline, section_text, top_outline
from pagetext.pages import OutlineEntry


class Selection(NamedTuple):
    text: str
    outline: list[OutlineEntry]  # of the sections inside the text
    found: bool  # false if the page has no such section, and the text is the whole page


def top_outline_of(markdown: str) -> list[OutlineEntry]:
    return top_outline(parse(markdown))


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

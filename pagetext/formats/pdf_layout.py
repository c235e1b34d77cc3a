"""A PDF's pages as Markdown, in reading order and with tables and headings.

pdf-inspector finds the layout, but misreads some fonts, such as TeX's symbols. So each page is checked against
PDFium's text, which has the right characters and no layout.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pdf_inspector

from pagetext.document.syntax import MAX_LEVEL
from pagetext.formats.rewrite import outside_code
from pagetext.pages import Format

LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r\n)?")  # how PDFium marks a word that was split over two lines

_SPLIT_WORD = re.compile(rf"\b(\w++){LINE_END_HYPHEN.pattern}(\w+)")
_HYPHEN_AND_SPACE = re.compile(r"\b(\w++)-\s(\w+)")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Alone on a line, or at either end of the page's text.
_PAGE_NUMBER = re.compile(
    r"^[^\w\n]{0,5}(?:page )?\d{1,4}(?:(?: of |-| ?/ ?)\d{1,4})?[^\w\n]{0,5}$|\A\d{1,4}\b|\b\d{1,4}\Z",
    re.IGNORECASE | re.MULTILINE,
)
_TAGS = {"<u>": "", "</u>": "", "<sup>": "^", "</sup>": "", "<sub>": "_", "</sub>": ""}
_TABLE_RULE = "|---|"


class Layout(NamedTuple):
    text: str  # empty if the page must be read without its layout
    matters: bool  # the page has a table, or text that runs from right to left


def layouts_of(body: bytes, texts: Sequence[str], form: Format) -> list[Layout]:
    """The layout of each of the first pages, given PDFium's text for them."""
    try:
        pages = pdf_inspector.extract_pages_markdown_bytes(body, list(range(len(texts)))).pages
    except ValueError:  # PDFium repairs more files than this library does
        pages = []
    found = {page.page: page.markdown for page in pages}
    return [_checked(found.get(at, ""), text, form) for at, text in enumerate(texts)]


def _checked(markdown: str, text: str, form: Format) -> Layout:
    split = set(_SPLIT_WORD.findall(text))
    markdown = _HYPHEN_AND_SPACE.sub(lambda word: word[1] + word[2] if word.groups() in split else word[0], markdown)
    markdown = outside_code("|".join(_TAGS), _TAGS.__getitem__, markdown)
    if form == "markdown":  # a page's own heading is at level 2
        markdown = outside_code("^#{1,6} ", lambda marks: "#" * min(len(marks) + 1, MAX_LEVEL) + " ", markdown)
    else:
        markdown = re.sub(r"^#{1,6} |^```\n?|\*\*(?=\S)([^*\n]++)\*\*", r"\1", markdown, flags=re.MULTILINE)
    if _RIGHT_TO_LEFT.search(text):  # PDFium reverses such text, and repeats letters, so it is no check
        return Layout(markdown.strip(), True)
    return Layout(markdown.strip() if _holds(markdown, text) else "", _TABLE_RULE in markdown)


def _holds(markdown: str, text: str) -> bool:
    """Whether the Markdown has every letter, digit and sign of the text, the page's number aside."""
    lost = _characters(text) - _characters(markdown)
    return not lost or any(lost <= _characters(number) for number in _PAGE_NUMBER.findall(text))


def _characters(text: str) -> Counter[str]:
    counts = Counter(unicodedata.normalize("NFKD", text))
    kept = ("Lu", "Ll", "Lo", "Nd", "Sm", "Sc")
    return Counter({each: count for each, count in counts.items() if unicodedata.category(each) in kept})

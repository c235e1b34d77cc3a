"""Finds what the converter left out of an office file, so that the reply can say so."""

import re
from collections.abc import Iterator, Mapping
from html import unescape
from itertools import islice
from xml.parsers import expat

COMMENTS, MARGINS, HIDDEN = "comments", "headers or footers", "hidden cells"
TEXT_BOXES, EMBEDDED, FORMULAS = "text boxes", "embedded files", "formulas with no stored value"
DAMAGED, OTHER_TEXT = "a damaged part", "other text"
TWIN = "one of two parts that have the same name"
BINARY_NOTE = (
    "is in a binary format, from which any comments, headers, footers, hidden cells, text boxes, equations "
    "and symbols may be left out"
)

_MAX_WORDS_TO_FIND = 2000
_WORD = re.compile(r"[^\W\d_][^\W_]++")
_STOCK_WORDS = {"page", "of"}  # of a footer that only numbers the pages
_RUN = re.compile(r"<(?:(?:[wax]:)?t|(?:p:)?text)(?: [^<>]*+)?(?<!/)>([^<]++)")
_PRONUNCIATION = re.compile(r"<rPh [^<>]*+><t>[^<]*+")  # Excel keeps what was typed for a Japanese word
# The parts of an Office Open XML file that hold text, and the name for what is missing from each.
_PARTS = {
    COMMENTS: re.compile(r"comment", re.IGNORECASE),
    MARGINS: re.compile(r"^word/(header|footer)"),
    TEXT_BOXES: re.compile(r"^xl/drawings/"),
    OTHER_TEXT: re.compile(r"^(word/(document|footnotes|endnotes)|ppt/(slides|notesSlides)/|xl/sharedStrings)"),
}
_MAIN_PART = re.compile(r"(document|notes|content|sharedStrings|(sheet|slide)\d*)\.xml$")
_HIDDEN_CELLS = re.compile(r'state="(?:very)?[Hh]idden"|<(?:\w+:)?(?:row|col) [^<>]*?\bhidden="(?:1|true)"')
_NO_VALUE = re.compile(r"</(?:\w+:)?f>\s*+(?:<(?:\w+:)?v ?/>|<v></v>)?\s*+</")
_GIVES_TEXT = re.compile(r'<(?:\w+:)?c [^<>]*?t="str"[^<>]*+>\s*+<(?:\w+:)?f\b[^<]*+</')  # which may be empty
_PRINTED_MARGIN = re.compile(r"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)>([^<]++)")
_MARGIN_CODE = re.compile(r'&"[^"&]*+"|&K.{6}|&\w')
# The elements of an OpenDocument file that hold such text.
_OPEN_ELEMENTS = {COMMENTS: "(?:office|officeooo):annotation", OTHER_TEXT: "table:covered-table-cell"}
_OPEN_MARGIN = "style:(?:header|footer)(?:-left|-first)?"
_OPEN_FIELD = re.compile(r"<(text:(?:sheet-name|title|date|time)|dc:\w+)\b[^<>]*+>[^<]*+|<[^<>]*+>")
_RTF_GROUPS = {COMMENTS: rb"\\annotation\b", MARGINS: rb"\{\\(?:header|footer)[lrf]?\b", EMBEDDED: rb"\\objdata\b"}


def note_on_archive(parts: Mapping[str, bytes], markdown: str, *, has_twins: bool) -> str:
    """The note for a zipped file. `parts` has every part's name, and the bytes of those that are XML."""
    if "xl/workbook.bin" in parts:
        return BINARY_NOTE
    shown = _Shown(markdown)
    kinds = {kind for name, xml in parts.items() for kind in _left_out(name, xml, shown)}
    if has_twins:
        kinds.add(TWIN)
    if HIDDEN in kinds:
        kinds.discard(OTHER_TEXT)  # the strings of all sheets are in one part
    return f"was read without some of its content: {', '.join(sorted(kinds))}" if kinds else ""


def note_on_rtf(body: bytes) -> str:
    """Such groups are often empty, and only the converter could tell."""
    kinds = [kind for kind, group in _RTF_GROUPS.items() if re.search(group, body)]
    return f"was read without any {', '.join(kinds)}" if kinds else ""


class _Shown:
    def __init__(self, markdown: str) -> None:
        self._words = set(_WORD.findall(markdown.casefold())) | _STOCK_WORDS
        self._letters = re.sub(r"[\W_]+", "", markdown.casefold())

    def lacks(self, text: str) -> bool:
        """Whether a word of the text is missing. A file may store a word in pieces, so each is also sought inside."""
        words = (word for word in dict.fromkeys(_WORD.findall(unescape(text).casefold())) if word not in self._words)
        return any(word not in self._letters for word in islice(words, _MAX_WORDS_TO_FIND))


def _left_out(name: str, data: bytes, shown: _Shown) -> Iterator[str]:
    if "/embeddings/oleObject" in name:
        yield EMBEDDED
    if not name.endswith(".xml"):
        return
    if _MAIN_PART.search(name) and not _is_well_formed(data):
        yield DAMAGED
    xml = data.decode(errors="replace")
    kind = next((kind for kind, names in _PARTS.items() if names.search(name)), None)
    if kind and shown.lacks(" ".join(_RUN.findall(_PRONUNCIATION.sub("", xml)))):
        yield kind
    if name.startswith(("xl/workbook", "xl/worksheets/")):
        yield from _left_out_of_a_sheet(xml, shown)
    elif name == "content.xml":
        yield from (kind for kind, element in _OPEN_ELEMENTS.items() if shown.lacks(_inside(element, xml)))
    elif name == "styles.xml" and shown.lacks(_inside(_OPEN_MARGIN, xml)):
        yield MARGINS


def _left_out_of_a_sheet(xml: str, shown: _Shown) -> Iterator[str]:
    if _HIDDEN_CELLS.search(xml):
        yield HIDDEN
    if _NO_VALUE.search(_GIVES_TEXT.sub("", xml)):
        yield FORMULAS
    if shown.lacks(_MARGIN_CODE.sub(" ", unescape(" ".join(_PRINTED_MARGIN.findall(xml))))):
        yield MARGINS


def _inside(element: str, xml: str) -> str:
    """The text of an OpenDocument file's elements of that name, without the fields that the program fills."""
    contents = re.findall(rf"<{element}(?: [^<>]*+)?(?<!/)>((?:[^<]++|<(?!/{element}>))*+)", xml)
    return _OPEN_FIELD.sub(" ", " ".join(contents))


def _is_well_formed(xml: bytes) -> bool:
    try:
        expat.ParserCreate().Parse(xml, True)
    except (expat.ExpatError, ValueError):  # the second is for an encoding that the parser lacks
        return False
    return True

"""Parses Markdown, or plain text, into a document."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyromark

from pagetext.characters import printable, without_invisible
from pagetext.document.model import Block, Document, Kind, Section
from pagetext.document.source import source_document
from pagetext.document.syntax import CONTINUED, read_heading

MAX_BLOCKS = 200_000  # beyond this many, the rest of a text is one block of prose

_MAX_DEPTH = 8
_MAX_HEADING_CHARS = 1000
_MAX_UNDERLINED_CHARS = 120
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_INLINE_MARKS = bytes.maketrans(b"_[]<&\\\0", b"xxxxxxx")
_PAGE_MARK = re.compile(rb"^\[Page \d{1,6}\](?=\r?$)", re.MULTILINE)  # how a PDF's plain text marks a page
_STARS_UNDER_A_LINE = re.compile(rb"\n\*{4,}+(?<=\*)(?=\r?\n)")
# Paragraphs of one line each, which open with nothing that Markdown gives a meaning.
_PLAIN_PARAGRAPHS = re.compile(rb'\n\n(?:[A-Za-z"?][^\n]*+\n\n){2,}+')
_KINDS: dict[str, Kind] = {
    "Paragraph": "prose",
    "Item": "item",
    "Table": "table",
    "TableRow": "row",
    "BlockQuote": "quote",
}

HeadingLine = tuple[int, int, str]  # its level, its start in the text, and its Markdown


def parse(text: str) -> Document:
    """Any text is a document. The work is linear in its length."""
    sections = sections_of(_blocks(text), len(text))
    if len(sections) == 1 and [block.kind for block in sections[0].blocks] == ["code"]:
        return source_document(text, sections[0].blocks[0])
    return Document(text, sections)


def sections_of(blocks: Iterable[Block | HeadingLine], length: int) -> list[Section]:
    """Nests the headings of a text of that length, and puts each block in its section."""
    current = Section("", 0, 0, length)
    sections = [current]
    for block in blocks:
        if isinstance(block, Block):
            current.blocks += [block] if block.start < block.end else []
            continue
        level, start, line = block
        title, fragments = read_heading(printable(without_invisible(line)))
        resumed = _resumed(current, level, title)
        while current.parent and current is not resumed and (resumed or current.level >= level):
            current.end, current = start, current.parent
        if not resumed:
            sections.append(current := Section(title, level, start, length, fragments, current))
    return sections


def _resumed(current: Section, level: int, title: str) -> Section | None:
    """The open section that a heading such as `## Options (continued)` goes back to."""
    if not title.endswith(CONTINUED):
        return None
    wanted = title.removesuffix(CONTINUED).rstrip()
    section: Section | None = current
    while section and not (section.title == wanted and section.level in (0, level)):
        section = section.parent
    return section


def _skeleton(text: str) -> str:
    """The text with one byte for each character, so that the parser's offsets are ours, and with less inline markup.

    A run of plain paragraphs becomes one paragraph, since it is one block and the parser's events are costly.
    """
    data = text.encode("ascii", "replace")
    if b"\r" not in data:  # which ends a line too
        data = _PLAIN_PARAGRAPHS.sub(lambda found: b"\n\n" + b"x" * (len(found[0]) - 4) + b"\n\n", data)
    data = data.replace(b"\\|", b"xx")
    if b"[Page " in data:
        data = _PAGE_MARK.sub(lambda found: b"## " + found[0][3:], data)
    data = _STARS_UNDER_A_LINE.sub(lambda found: found[0].replace(b"*", b"="), data)
    return data.translate(_INLINE_MARKS).decode()


def _blocks(text: str) -> Iterator[Block | HeadingLine]:
    """Yields the outermost blocks and the headings."""
    events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range(_skeleton(text))
    inside: list[list[Block]] = []  # the children so far of each open element
    count = done = 0
    first = last = -1  # of the run of paragraphs so far, which is one block
    for event, span in events:
        if "Start" in event:
            inside.append([])
        elif "End" in event:
            children, tag = inside.pop(), event["End"]
            if tag == "Paragraph" and not inside:
                if first >= 0 and text[last : span["start"]].strip():
                    yield Block("prose", *_trimmed(text, first, last))
                    first = -1
                first, last = span["start"] if first < 0 else first, span["end"]
                continue
            if first >= 0:
                yield (prose := Block("prose", *_trimmed(text, first, last)))
                first, done = -1, prose.end
            name = tag if isinstance(tag, str) else next(iter(tag))
            if name in ("TableCell", "Emphasis", "Strong") or len(inside) > _MAX_DEPTH:
                continue
            if (count := count + 1) > MAX_BLOCKS:
                yield Block("prose", done, len(text))
                return
            start, end = _trimmed(text, span["start"], span["end"])
            if inside:
                if name not in ("Paragraph", "Heading", "TableHead"):
                    inside[-1].append(_block(text, name, tag, start, end, children))
                continue
            done = end
            if name == "Heading" and (line := _heading_line(text[start:end])):
                yield int(tag[name][1]), start, line
            else:
                yield _block(text, name, tag, start, end, children)
    if first >= 0:
        yield Block("prose", *_trimmed(text, first, last))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with its first line's indentation, and without the space at its end."""
    while start and text[start - 1] in " \t":
        start -= 1
    while end > start and text[end - 1] in " \t\r\n":
        end -= 1
    while start < end and text[start] in "\r\n":
        start += 1
    return start, end


def _heading_line(source: str) -> str:
    """The line that holds the title, or "" for what is more likely a paragraph above a rule."""
    line, *underline = source.split("\n")
    if underline:
        return line if len(underline) == 1 and len(line) <= _MAX_UNDERLINED_CHARS else ""
    return line.strip("[]") if line.startswith("[Page ") else line[:_MAX_HEADING_CHARS]


def _block(text: str, name: str, tag: Any, start: int, end: int, children: list[Block]) -> Block:
    if name == "CodeBlock":
        return _code(text, start, end)
    if name == "List":
        return Block("steps" if tag[name] else "list", start, end, tuple(children))
    return Block(_KINDS.get(name, "prose"), start, end, tuple(children))


def _code(text: str, start: int, end: int) -> Block:
    first, last = text.find("\n", start, end), text.rfind("\n", start, end)
    mark = text[start : max(start, first)].lstrip()[:3]
    if mark not in ("```", "~~~"):
        return Block("lines", start, end)
    closing = text[last:end].strip()
    is_closed = closing.startswith(mark) and not closing.strip(mark)
    return Block("code", start, end, (Block("lines", first + 1, max(first + 1, last) if is_closed else end),))

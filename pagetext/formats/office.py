"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files as Markdown."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from io import BytesIO
from zipfile import BadZipFile, ZipFile, ZipInfo

import anydoc

from pagetext.document.syntax import read_heading
from pagetext.formats.omissions import BINARY_NOTE, note_on_archive, note_on_rtf
from pagetext.formats.rewrite import outside_code
from pagetext.pages import NeedsAnotherReaderError, PageError, ParsedPage

MAX_PARTS = 10_000
MAX_UNPACKED_BYTES = 128 * 1024 * 1024
MAX_XML_BYTES = 10 * 1024 * 1024  # in one part; parsing a sheet takes 50 times its size in memory

MAX_CHARS_FOR_SPANS = 500_000  # finding merged cells takes a second parse
_MAX_REPEATED_CHARS = 300
_DAMAGED = "the document is damaged"
_XML_ENDINGS = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")
_PROPERTIES = ("docProps/core.xml", "meta.xml", ".opf")
_ANCHOR_OR_BREAK = r'(?<!\\)(?:<a id="[^"<>\n]*+"></a>(?:\n\n)?|<br>)'
_TABLE = re.compile(r"^\|.*\|\n\|(?: --- \|)++(?:\n\|.*\|$)*+", re.MULTILINE)
_WORKBOOK = "Workbook".encode("utf-16-le")  # the name of the stream that holds an .xls file's cells
# The record's type. Then come its size, its cell, its value and options, and the size of the formula that ends it.
_OLD_FORMULA = re.compile(rb"\x06[\x02\x04](?=(..).{3}\0.{11}\0.{4}(..))", re.DOTALL)
_FORMULA_HEAD_BYTES = 22
_UNICODE_PATH = re.compile(rb"up(..)\x01.{4}", re.DOTALL)  # its id, size, version and checksum
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def read_office(body: bytes) -> ParsedPage:
    """Raises PageError if the file is no document, or is too big, encrypted, damaged or without text."""
    document = ParsedPage()
    if is_archive := body.startswith(b"PK"):
        document.title, document.author = _title_and_author(_checked_parts(body))
    elif body.startswith(b"\xd0"):
        body, document.note = _with_formulas_retyped(body), BINARY_NOTE
    elif b"{\\rtf" in body[:1024]:
        body = body[body.index(b"{\\rtf") :]
        is_whole = body.rstrip(b"\0 \t\r\n").endswith(b"}")
        document.note = note_on_rtf(body) if is_whole else "ends before its document does, so text may be missing"
    markdown = _converted(body)
    if is_archive:  # unpacked again, since converting needs all the memory that there is
        document.note = note_on_archive(_checked_parts(body), markdown, has_twins=_has_twin_parts(body))
    if "|  |" in markdown and len(markdown) <= MAX_CHARS_FOR_SPANS:
        markdown = _with_spans(markdown, anydoc.to_document(body).blocks)
    markdown = outside_code(_ANCHOR_OR_BREAK, lambda tag: " " if tag == "<br>" else "", markdown)
    if not (content := markdown.strip()):
        raise NeedsAnotherReaderError("the document has no text")
    document.content = content
    if not (document.title or content.startswith("|")):
        document.title = read_heading(content[:1000].partition("\n")[0])[0]
    return document


def _with_formulas_retyped(body: bytes) -> bytes:
    """Some programs give formulas the record type of Excel 3 or 4, and the converter would skip those cells."""

    def retyped(record: re.Match[bytes]) -> bytes:
        size, formula_size = (int.from_bytes(each, "little") for each in record.groups())
        return b"\x06\x00" if size == formula_size + _FORMULA_HEAD_BYTES else record[0]

    return _OLD_FORMULA.sub(retyped, body) if _WORKBOOK in body else body


def _converted(body: bytes) -> str:
    try:
        return anydoc.to_markdown_bytes(body, ocr="reject")  # the other choice uploads the file
    except anydoc.EncryptedError:
        raise PageError("the document is encrypted") from None
    except anydoc.ResourceLimitError as error:
        raise PageError(f"the document is too big: it is over the parser's limit {error.limit}") from None
    except anydoc.UnsupportedError:
        if "EncryptedPackage".encode("utf-16-le") in body:  # where Office keeps a file that has a password
            raise PageError("the document is encrypted") from None
        raise PageError("the file is not text, nor a document that Bowen can read") from None
    except anydoc.ConvertError:
        raise PageError(_DAMAGED + (", or older than Office 97" if body.startswith(b"\xd0") else "")) from None


def _checked_parts(body: bytes) -> dict[str, bytes]:
    """The parts of an archive that is whole and within the limits, by name. Only those that are XML have bytes."""
    try:
        with ZipFile(BytesIO(body)) as archive:
            parts = archive.infolist()
            if len(parts) > MAX_PARTS:
                raise PageError(f"the document has {len(parts):,} parts, over the limit of {MAX_PARTS:,}")
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise PageError(f"the document unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
            if any(part.flag_bits & 1 for part in parts):
                raise PageError("the document is encrypted")
            contents = dict.fromkeys(archive.namelist(), b"")
            for part in (each for each in parts if each.filename.endswith(_XML_ENDINGS)):
                if part.file_size > MAX_XML_BYTES:
                    raise PageError(f"the document has a sheet or text over the limit of {MAX_XML_BYTES >> 20} MiB")
                # Reading verifies the checksum. The converter would skip a damaged slide or sheet without a word.
                with archive.open(part) as file:
                    contents[part.filename] = file.read(MAX_XML_BYTES + 1)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise PageError(_DAMAGED) from None
    return contents


def _has_twin_parts(body: bytes) -> bool:
    """Whether two different parts have one name. Programs disagree on which of them counts."""
    with ZipFile(BytesIO(body)) as archive:
        named = {(name, part.CRC) for part in archive.infolist() for name in _names(part)}
    return len(named) > len(dict(named))


def _names(part: ZipInfo) -> Iterator[str]:
    """A part can have a second name, in the field Unicode Path, which only some programs read."""
    yield part.orig_filename
    if field := _UNICODE_PATH.search(part.extra):
        yield part.extra[field.end() : field.end(1) + int.from_bytes(field[1], "little")].decode(errors="replace")


def _title_and_author(parts: Mapping[str, bytes]) -> tuple[str, str]:
    xml = b"".join(data[:100_000] for part, data in parts.items() if part.endswith(_PROPERTIES))
    return _property("title", xml), _property("creator", xml)


def _property(name: str, xml: bytes) -> str:
    found = re.search(rf"<dc:{name}(?: [^<>]*+)?(?<!/)>([^<]++)", xml.decode(errors="replace"))
    return unescape(found[1]).strip() if found else ""


def _with_spans(markdown: str, blocks: Iterable[anydoc.Block]) -> str:
    """Repeats a value that spans rows on each of them, where the converter leaves blanks."""
    tables = list(_tables(blocks))
    if len(tables) != len(_TABLE.findall(markdown)):  # they cannot be paired
        return markdown
    in_order = iter(tables)
    return _TABLE.sub(lambda found: _filled(found[0], next(in_order)), markdown)


def _tables(blocks: Iterable[anydoc.Block]) -> Iterator[anydoc.Table]:
    """The tables that the converter writes as tables, outside lists and quotations."""
    for table in (block.table for block in blocks if block.table):
        slots = [slot for row in table.grid for slot in row]
        if table.kind == "layout" and len(slots) == 1 and slots[0].cell:
            yield from _tables(slots[0].cell.blocks)
        elif any(not slot.cell or any(block.content != [] for block in slot.cell.blocks) for slot in slots):
            yield table


def _filled(written: str, table: anydoc.Table) -> str:
    header, rule, *rest = (_CELL_BORDER.split(line) for line in written.split("\n"))
    rows = [header, *rest] if table.header_rows else rest
    for cells, slots in zip(rows, table.grid, strict=False):
        for column, slot in enumerate(slots[: len(cells) - 2]):
            if slot.origin_row is not None and slot.origin_col == column:
                value = rows[slot.origin_row][column + 1]
                cells[column + 1] = value if len(value) <= _MAX_REPEATED_CHARS else f"{value[:_MAX_REPEATED_CHARS]}… "
    return "\n".join("|".join(cells) for cells in (header, rule, *rest))

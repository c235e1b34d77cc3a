import struct
import zlib
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import pytest

from bowen.demo.simulators.office import paragraph, write_docx, write_zip
from pagetext.formats import office
from pagetext.formats.omissions import BINARY_NOTE
from tests.pagetext.formats.test_office import OPEN, RTF, WORD, book, open_document, read, slides, workbook

SHEET = workbook([["Ore", "Share"], ["Silica", "75"]])
CELL = '<c r="B2" t="inlineStr"><is><t>75</t></is></c>'


def changed(body, name, new, old=""):
    """The file with `old` replaced in one of its parts, or with a new part."""
    archive = ZipFile(BytesIO(body))
    parts = {each: archive.read(each).decode() for each in archive.namelist()}
    assert old in parts.get(name, "")
    return write_zip(parts | {name: parts[name].replace(old, new) if old else new})


def in_the_sheet(old, new):
    body = changed(SHEET, "xl/_rels/workbook.xml.rels", "worksheets/sheet1.xml", "sheet.xml")
    sheet = ZipFile(BytesIO(body)).read("xl/sheet.xml").decode()
    return changed(body, "xl/worksheets/sheet1.xml", sheet.replace(old, new))


def open_sheet(cells):
    names = " ".join(f'xmlns:{name}="{OPEN}:{name}:1.0"' for name in ("office", "table", "text"))
    row = f"<table:table-row><table:table-cell><text:p>Silica</text:p></table:table-cell>{cells}</table:table-row>"
    body = f"<office:body><office:spreadsheet><table:table>{row}</table:table></office:spreadsheet></office:body>"
    content = f"<office:document-content {names}>{body}</office:document-content>"
    return write_zip({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def merged_word_cells():
    top, under = (f'<w:tc><w:tcPr><w:vMerge w:val="{how}"/></w:tcPr>' for how in ("restart", "continue"))
    rows = f"<w:tr>{top}{paragraph('Cone')}</w:tc></w:tr><w:tr>{under}{paragraph('Beneath')}</w:tc></w:tr>"
    return write_docx(f"<w:tbl>{rows}</w:tbl>")


ANNOTATION = "<office:annotation><text:p>Weigh again</text:p></office:annotation>"
COVERED = "<table:covered-table-cell><text:p>a3</text:p></table:covered-table-cell>"
LOSSES = [
    ("comments", changed(WORD, "word/comments.xml", paragraph("Too hot"))),
    ("comments", changed(SHEET, "xl/comments1.xml", "<text><t>Weigh again</t></text>")),
    ("comments", changed(slides(), "ppt/comments/comment1.xml", "<p:text>Too short</p:text>")),
    ("comments", open_sheet(f"<table:table-cell>{ANNOTATION}</table:table-cell>")),
    ("headers or footers", changed(WORD, "word/header1.xml", paragraph("Draft"))),
    ("headers or footers", in_the_sheet("</sheetData>", "</sheetData><oddHeader>&amp;CDraft</oddHeader>")),
    ("headers or footers", changed(open_document(), "styles.xml", "<style:footer>Draft</style:footer>")),
    ("hidden cells", in_the_sheet('<row r="2"', '<row r="2" hidden="1"')),
    ("text boxes", changed(SHEET, "xl/drawings/drawing1.xml", "<a:t>Weigh again</a:t>")),
    ("formulas with no stored value", in_the_sheet(CELL, '<c r="B2"><f>25*3</f><v></v></c>')),
    ("embedded files", changed(WORD, "word/embeddings/oleObject1.bin", "")),
    ("a damaged part", changed(WORD, "word/document.xml", "", "</w:body>")),
    ("other text", merged_word_cells()),
    ("other text", open_sheet(COVERED)),
]


@pytest.mark.parametrize(("kind", "body"), LOSSES, ids=[kind for kind, _ in LOSSES])
def test_a_note_names_what_was_left_out(kind, body):
    assert read(body).note == f"was read without some of its content: {kind}"


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(WORD, id="Word"),
        pytest.param(slides(), id="PowerPoint"),
        pytest.param(book("<p>Fire slowly.</p>"), id="EPUB"),
        pytest.param(in_the_sheet(CELL, '<c r="B2"><f>25*3</f><v>75</v></c>'), id="a formula"),
        pytest.param(in_the_sheet(CELL, '<c r="B2" t="str"><f>""</f><v></v></c>'), id="a formula that gives no text"),
        pytest.param(changed(WORD, "word/footer1.xml", paragraph("Page 1 of 20")), id="page numbers"),
        pytest.param(changed(WORD, "word/document.xml", "slo</w:t><w:t>wly", "slowly"), id="a word in pieces"),
    ],
)
def test_a_file_that_lost_nothing_has_no_note(body):
    assert read(body).note == ""


def test_a_note_names_a_part_that_is_stored_twice():
    with ZipFile(file := BytesIO(WORD), "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("word/document.xml", archive.read("word/document.xml").replace(b"slowly", b"fast"))
    assert "one of two parts that have the same name" in read(file.getvalue()).note


def test_a_note_names_a_part_that_takes_anothers_name_in_unicode():
    twin = ZipInfo("other")
    twin.extra = b"up\x16\x00\x01" + struct.pack("<I", zlib.crc32(b"other")) + b"word/document.xml"
    with ZipFile(file := BytesIO(WORD), "a") as archive:
        archive.writestr(twin, archive.read("word/document.xml").replace(b"slowly", b"fast"))
    assert "one of two parts that have the same name" in read(file.getvalue()).note


def old_workbook(formula_type):
    """An .xls file whose one cell is a formula with the value 75."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def entry(name, kind, child, first, size):
        head = struct.pack("<64sHBB", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1)
        return head + struct.pack("<iii36xiQ", -1, -1, child, first, size)

    cell = record(formula_type, struct.pack("<6xd6xHBH", 75, 3, 0x1E, 75))
    sheets = start(5) + record(0x85, struct.pack("<I2xBx4s", 40, 4, b"Ores")) + record(0x0A)
    stream = (sheets + start(0x10) + cell + record(0x0A)).ljust(4096, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9i", 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream


@pytest.mark.parametrize("formula_type", [0x0006, 0x0206, 0x0406])
def test_a_formula_is_read_whichever_record_type_it_has(formula_type):
    assert "| 75 |" in read(old_workbook(formula_type)).content


def test_rtf_with_a_footer_has_a_note():
    assert read(RTF.replace(b" Fire", rb"{\footer Draft}Fire")).note == "was read without any headers or footers"


@pytest.mark.parametrize("body", [bytes.fromhex("d0cf11e0a1b11ae1"), write_zip({"xl/workbook.bin": ""})], ids=len)
def test_a_binary_file_says_what_it_may_have_lost(body, monkeypatch):
    monkeypatch.setattr(office, "_converted", lambda _: "Fire slowly.")  # the tests have no writer for these formats
    assert read(body).note == BINARY_NOTE

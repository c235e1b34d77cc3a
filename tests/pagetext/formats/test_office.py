import pytest

from bowen.demo.simulators.office import RELATION, paragraph, relations, table, write_docx, write_zip
from pagetext.formats.office import MAX_PARTS, MAX_UNPACKED_BYTES, MAX_XML_BYTES
from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched, PageError

OFFICE = "http://schemas.openxmlformats.org"
OPEN = "urn:oasis:names:tc:opendocument:xmlns"
WORD = write_docx(paragraph("Kilns", 1), paragraph("Fire slowly."), table(["Cone", "Heat"], ["six", "1222"]))
RTF = rb"{\rtf1\ansi\ansicpg1252 Fire the caf\'e9 cups.\par}"


def read(body, media_type="", form="markdown"):
    return parse_page(Fetched("https://clay.example/file", media_type, None, body), form)


def workbook(rows, merged=""):
    names = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    cells = (
        "".join(f'<c r="{x}{y}" t="inlineStr"><is><t>{text}</t></is></c>' for x, text in zip("ABC", row, strict=False))
        for y, row in enumerate(rows, 1)
    )
    data = "".join(f'<row r="{y}">{row}</row>' for y, row in enumerate(cells, 1))
    merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
    return write_zip(
        {
            "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {names}><sheets><sheet name="A" r:id="worksheet"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relations(worksheet="sheet.xml"),
            "xl/sheet.xml": f"<worksheet {names}><sheetData>{data}</sheetData>{merges}</worksheet>",
        }
    )


def slides():
    names = f'xmlns="{OFFICE}/presentationml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:r="{RELATION}"'
    title = '<nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><txBody><a:p><a:r><a:t>Kilns</a:t></a:r></a:p></txBody>'
    listed = '<sldIdLst><sldId id="256" r:id="slide"/></sldIdLst>'
    return write_zip(
        {
            "_rels/.rels": relations(officeDocument="ppt/presentation.xml"),
            "ppt/presentation.xml": f"<presentation {names}>{listed}</presentation>",
            "ppt/_rels/presentation.xml.rels": relations(slide="slide.xml"),
            "ppt/slide.xml": f"<sld {names}><cSld><spTree><sp>{title}</sp></spTree></cSld></sld>",
        }
    )


def open_document():
    body = '<o:body><o:text><t:h t:outline-level="2">Kilns</t:h><t:p>Fire slowly.</t:p></o:text></o:body>'
    content = f'<o:document-content xmlns:o="{OPEN}:office:1.0" xmlns:t="{OPEN}:text:1.0">{body}</o:document-content>'
    return write_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def book(chapter):
    return write_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'<container xmlns="{OPEN}:container"><rootfiles>'
            '<rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<metadata><dc:title>Clay &amp; fire</dc:title><dc:creator>The guild</dc:creator></metadata>"
            '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{chapter}</body></html>',
        }
    )


@pytest.mark.parametrize("media_type", ["", "text/html"])
@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        pytest.param(WORD, "# Kilns\n\nFire slowly.\n\n| Cone | Heat |\n| --- | --- |\n| six | 1222 |", id="Word"),
        pytest.param(workbook([["Ore", "A", "B"], ["Silica", "", "75"]]), "| Silica |  | 75 |", id="Excel"),
        pytest.param(slides(), "## Kilns", id="PowerPoint"),
        pytest.param(open_document(), "## Kilns\n\nFire slowly.", id="OpenDocument"),
        pytest.param(RTF, "Fire the café cups.", id="RTF"),
        pytest.param(b"\xef\xbb\xbf\r\n" + RTF, "Fire the café cups.", id="RTF after a byte order mark"),
        pytest.param(book("<h2>Kilns</h2><p>Fire slowly.</p>"), "## Kilns\n\nFire slowly.", id="EPUB"),
    ],
)
def test_a_document_is_known_by_its_bytes(body, markdown, media_type):
    assert read(body, media_type).content.endswith(markdown)


def test_as_text_a_document_has_no_markup():
    assert read(WORD, form="text").content == "Kilns\n\nFire slowly.\n\nCone\tHeat\nsix\t1222"


def test_as_text_a_list_keeps_its_numbers():
    assert read(book('<ol start="4"><li>Dry</li><li>Fire</li></ol>'), form="text").content.endswith("4. Dry\n5. Fire")


def test_as_text_a_footnote_of_one_word_stays():
    assert read(rb"{\rtf1 Fire{\footnote Slowly.}\par}", form="text").content == "Fire[^1]\n\n[^1]: Slowly."


def test_the_title_and_author_are_those_that_the_file_states():
    document = read(book("<p>Fire slowly.</p>"))
    assert (document.title, document.author) == ("Clay & fire", "The guild")


def test_with_no_title_the_first_line_serves():
    assert read(WORD).title == "Kilns"


def test_a_value_that_spans_rows_is_on_each():
    rows = [["Body", "Cone"], ["Stoneware", "6"], ["", "10"], ["", "11"]]
    assert read(workbook(rows, "A2:A3")).content.endswith("| Stoneware | 6 |\n| Stoneware | 10 |\n|  | 11 |")


def test_the_converters_anchors_go_and_those_in_code_stay():
    chapter = '<p id="x">See <a href="#x">this</a>.</p><pre>&lt;a id="x"&gt;&lt;/a&gt;&lt;br&gt;</pre>'
    content = read(book(chapter)).content
    assert content.count("<a id") == 1 and content.endswith('```\n<a id="x"></a><br>\n```')


def test_rtf_that_is_cut_short_has_a_note():
    assert (read(RTF).note, read(RTF[:-6]).note) == ("", "ends before its document does, so text may be missing")


def with_entry_field(body, offset, value):
    """Overwrites a field of the last entry in a ZIP file's directory."""
    at = body.rindex(b"PK\x01\x02") + offset
    return body[:at] + value + body[at + len(value) :]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (WORD[:-30], "is damaged"),
        (with_entry_field(slides(), 16, b"\0\0\0\0"), "is damaged"),  # the slide's checksum
        (with_entry_field(WORD, 8, b"\1\0"), "is encrypted"),
        (with_entry_field(WORD, 24, (MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")), "limit of 128 MiB"),
        (write_docx(" " * MAX_XML_BYTES), "sheet or text over the limit of 10 MiB"),
        (with_entry_field(write_docx(" " * MAX_XML_BYTES), 24, b"\xff\0\0\0"), "is damaged"),  # an understated size
        (write_zip(dict.fromkeys(map(str, range(MAX_PARTS + 1)), "")), "10,001 parts, over the limit of 10,000"),
        (write_docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "max_xml_depth"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        (write_docx(), "has no text"),
        (b"", "the file is empty"),
        (write_zip({"notes.txt": "Fire slowly."}), "nor a document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_fails_by_name(body, cause):
    with pytest.raises(PageError, match=cause):
        read(body)

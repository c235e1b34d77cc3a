import pytest

from bowen.demo.simulators.pdf import write_objects, write_pdf
from pagetext.formats import pdf
from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched, PageError

HELVETICA = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
PROSE = "The workshop keeps its wheels and shelves in good order."
ROWS = [("Material", "Matte", "Gloss", "Slip"), ("Feldspar", "40", "38", "2"), ("Silica", "", "75", "")]
ROWS += [("Whiting", "20", "12", "5"), ("Kaolin", "15", "10", "60")]


def read(body, form="markdown"):
    return parse_page(Fetched("https://clay.example/", "", None, body), form)


def at(x, y, text, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def stream(text):
    return b"<< /Length %d >>\nstream\n%s\nendstream" % (len(text), text.encode("latin-1"))


def one_page(drawing, *, font=HELVETICA, more=(), fields=b""):
    """`more` are objects 7 and up. The font /F is Helvetica, and /G is `font`."""
    resources = b"/Resources << /Font << /F 5 0 R /G 6 0 R >> >>"
    return write_objects(
        [
            b"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [%s] >> >>" % fields,
            b"<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 612 792] >>",
            b"<< /Type /Page /Parent 2 0 R %s /Contents 4 0 R /Annots [%s] >>" % (resources, fields),
            stream(drawing),
            HELVETICA,
            font,
            *more,
        ]
    )


def table():
    cells = ((72 + 110 * x, 700 - 18 * y, text) for y, row in enumerate(ROWS) for x, text in enumerate(row))
    return "".join(at(*cell) for cell in cells if cell[2])


@pytest.mark.parametrize("form", ["markdown", "text"])
def test_each_value_of_a_table_is_in_its_column(form):
    assert "|Feldspar|40|38|2|\n|Silica||75||" in read(one_page(table()), form).content


def test_a_page_number_does_not_cost_a_table_its_columns():
    assert "|Silica||75||" in read(one_page(at(300, 30, "9") + table())).content


def test_a_heading_is_a_section_of_its_page():
    lines = "".join(at(72, 670 - 12 * line, PROSE) for line in range(6))
    assert read(one_page(at(72, 700, "Firing", 20) + lines)).content.startswith("## Page 1\n\n### Firing\n\nThe work")


def test_columns_are_read_one_after_the_other_whatever_the_order_of_drawing():
    sides = (("right", 320), ("left", 60))
    lines = (
        at(x, 720 - 12 * y, f"the {side} column goes on with its line {y} and then")
        for y in range(30)
        for side, x in sides
    )
    content = read(one_page("".join(lines))).content
    assert content.rindex("left") < content.index("right")


def test_a_filled_form_gives_its_values():
    widget = b"<< /Type /Annot /Subtype /Widget /Rect [150 690 300 710] %s >>"
    box = b"/FT /Btn /T (%s) /V /%s /AS /%s /AP << /N << /Yes 4 0 R >> >>"
    fields = [
        b"/FT /Tx /T (f1) /TU (Potter) /V <%s>" % "\ufeffZoë 陶".encode("utf-16-be").hex().encode(),
        b"/FT /Tx /T (Town)",
        box % (b"Glazed", b"Yes", b"Yes"),
        box % (b"Sold", b"Off", b"Off"),
    ]
    body = one_page(at(72, 700, "Name"), more=[widget % each for each in fields], fields=b"7 0 R 8 0 R 9 0 R 10 0 R")
    assert read(body).content.endswith("Name\n\nFilled form fields:\n\n- Potter: Zoë 陶\n- Glazed: Yes")


def test_arabic_with_one_glyph_for_several_letters_is_in_reading_order():
    glyphs = {"a": "س", "b": "لا", "c": "م", "d": "ع", "e": "لي", "f": "ك", " ": " "}
    pairs = "\n".join(f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>" for code, text in glyphs.items())
    ranges = "1 begincodespacerange\n<00> <ff>\nendcodespacerange"
    letters = stream(f"begincmap\n{ranges}\n{len(glyphs)} beginbfchar\n{pairs}\nendbfchar\nendcmap")
    font = HELVETICA.replace(b">>", b"/ToUnicode 7 0 R >>")
    assert "سلام عليكم" in read(one_page(at(72, 700, "cfed cba", font="G"), font=font, more=[letters])).content


def test_a_page_whose_layout_would_lose_a_sign_keeps_its_plain_text_and_says_so(monkeypatch):
    found = pdf.layouts_of
    # As if only PDFium could read the sign.
    monkeypatch.setattr(pdf, "layouts_of", lambda body, texts, form: found(body, [f"{texts[0]} ≤"], form))
    document = read(one_page(table()))
    assert "Silica 75" in document.content and "read without their layout" in document.note


def test_pages_past_the_limit_of_layout_are_plain_text_with_a_note(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_LAYOUT_PAGES", 1)
    document = read(write_pdf(["One", "Two"]))
    assert document.content.endswith("## Page 2\n\nTwo") and "after page 1" in document.note


def test_a_scan_is_left_to_another_reader():
    with pytest.raises(PageError, match="scanned") as caught:
        read(write_pdf([None]))
    assert caught.value.try_another

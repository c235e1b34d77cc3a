import time

import pytest

from bowen.demo.simulators.pdf import write_pdf
from pagetext.formats.pdf import MAX_PDF_PAGES, read_pdf
from pagetext.pages import PageError


def read(body, form="markdown", seconds=600):
    return read_pdf(body, form, time.time() + seconds)


def test_text_comes_in_order_with_title_author_date_and_page_marks():
    body = write_pdf(
        ["Fire slowly.\nThen cool.", "Glaze after the bis-\nque firing."], title="Kilns", author="A. Potter"
    )
    document = read(body)
    assert document.content == "## Page 1\n\nFire slowly. Then cool.\n\n## Page 2\n\nGlaze after the bisque firing."
    assert (document.title, document.author, document.published) == ("Kilns", "A. Potter", "2026-01-15")
    assert read(body, "text").content.startswith("[Page 1]\nFire slowly.")


def test_with_no_title_the_first_line_serves():
    assert read(write_pdf(["On kilns\nFire slowly."])).title == "On kilns"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (write_pdf(["Secret"], locked=True), "encrypted"),
        (write_pdf([None, None]), "scanned"),
        (write_pdf([""]), "has no text"),
        (write_pdf(["a"])[:60], "damaged"),
        (write_pdf(["a"] * (MAX_PDF_PAGES + 1)), "2,001 pages, over the limit of 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_fails_by_name(body, cause):
    with pytest.raises(PageError, match=cause):
        read(body)


def test_pages_that_were_not_read_are_noted():
    mixed = read(write_pdf([None, "Text"]))
    assert mixed.content == "## Page 2\n\nText"
    assert mixed.note == "has pages with images but no text, which were not read: 1 of 2"
    late = read(write_pdf(["One", "Two"]), seconds=-1)
    assert (late.content, late.hurried, "to page 1 of 2" in late.note) == ("## Page 1\n\nOne", True, True)

"""A PDF's text, page by page."""

import re
import time
from contextlib import closing
from datetime import date

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from pagetext.dates import published
from pagetext.pages import MAX_PAGE_CHARS, Document, Format, PageError

MAX_PDF_PAGES = 2000

_SHARE_OF_TIME = 0.8  # the share of the remaining time for reading pages; the rest is for returning the text
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r\n)?")  # how PDFium marks a word that was split over two lines


def read_pdf(body: bytes, form: Format | None, deadline: float) -> Document:
    """Reads a PDF's metadata and text. Near the deadline, it returns the pages read so far.

    Raises PageError if the PDF is encrypted, damaged, too long or without text.
    """
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise PageError(f"the PDF has {len(pdf):,} pages, over the limit of {MAX_PDF_PAGES:,}")
            created = _DATE.match(pdf.get_metadata_value("CreationDate"))
            document = Document(
                title=pdf.get_metadata_value("Title"),
                author=pdf.get_metadata_value("Author"),
                published=created and published("-".join(created.groups()), date.max),
            )
            if form:
                _read_pages(pdf, document, form, deadline)
            return document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise PageError("the PDF is encrypted") from None
        raise PageError("the PDF is damaged") from None


def _read_pages(pdf: pypdfium2.PdfDocument, document: Document, form: Format, deadline: float) -> None:
    stop = time.time() + (deadline - time.time()) * _SHARE_OF_TIME
    parts: list[str] = []
    chars = scanned = 0
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text_page:
            text = _LINE_END_HYPHEN.sub("", text_page.get_text_range()).replace("\r\n", "\n").strip()
            scanned += not text and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
        if text:
            document.title = document.title.strip() or text.partition("\n")[0]
            parts.append(f"## Page {number}\n\n{text}" if form == "markdown" else f"[Page {number}]\n{text}")
        if (chars := chars + len(text)) > MAX_PAGE_CHARS:
            break
        if parts and number < len(pdf) and time.time() > stop:
            document.note, document.hurried = f"was read to page {number} of {len(pdf)}, when time ran out", True
            break
    if not parts:
        raise PageError("the PDF is scanned: it has images but no text" if scanned else "the PDF has no text")
    if scanned and not document.note:
        document.note = f"has pages with images but no text, which were not read: {scanned} of {len(pdf)}"
    document.content = "\n\n".join(parts)

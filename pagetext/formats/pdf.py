"""A PDF's text, page by page, with its layout and its form's values."""

import ctypes
import re
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from pagetext.dates import published
from pagetext.formats.pdf_layout import LINE_END_HYPHEN, Layout, layouts_of
from pagetext.pages import MAX_PAGE_CHARS, Format, NeedsAnotherReaderError, PageError, ParsedPage

MAX_PDF_PAGES = 2000
MAX_LAYOUT_PAGES = 300

_SHARE_OF_TIME = 0.8  # the share of the remaining time for reading pages; the rest is for returning the text
_COST_OF_LAYOUT = 8  # as a multiple of the time that reading the text took, with a margin
_MAX_PAGES_NAMED = 10
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WRITTEN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class _Page(NamedTuple):
    text: str  # as PDFium gives it
    fields: str
    is_scan: bool


def read_pdf(body: bytes, form: Format | None, deadline: float) -> ParsedPage:
    """Reads a PDF's metadata and text. Near the deadline, it returns the pages read so far.

    Raises PageError if the PDF is encrypted, damaged, too long or without text.
    """
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise PageError(f"the PDF has {len(pdf):,} pages, over the limit of {MAX_PDF_PAGES:,}")
            created = _DATE.match(pdf.get_metadata_value("CreationDate"))
            document = ParsedPage(
                title=pdf.get_metadata_value("Title"),
                author=pdf.get_metadata_value("Author"),
                published=created and published("-".join(created.groups()), date.max),
            )
            if form:
                _read_content(body, pdf, document, form, deadline)
            return document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PageError("the PDF is encrypted") from None
        raise PageError("the PDF is damaged") from None


def _read_content(body: bytes, pdf: pypdfium2.PdfDocument, document: ParsedPage, form: Format, deadline: float) -> None:
    start = time.time()
    stop = start + (deadline - start) * _SHARE_OF_TIME
    pages, document.hurried = _read_pages(pdf, stop)
    scans = sum(page.is_scan for page in pages)
    if not any(page.text or page.fields for page in pages):
        if scans:
            raise NeedsAnotherReaderError("the PDF is scanned: it has images but no text")
        raise PageError("the PDF has no text")
    notes = [f"was read to page {len(pages)} of {len(pdf)}, when time ran out"] if document.hurried else []
    texts = [page.text for page in pages[:MAX_LAYOUT_PAGES]]
    layouts: list[Layout] = []
    # Finding the layout cannot be stopped part of the way, so it starts only if it should end in time.
    if time.time() + (time.time() - start) * len(texts) / len(pages) * _COST_OF_LAYOUT < stop:
        layouts = layouts_of(body, texts, form)
        notes += _lost_layouts(layouts, len(pages))
    else:
        document.hurried = True
        notes.append("was read without its layout for lack of time, so a table's values may be out of their columns")
    if scans:
        notes.append(f"has pages with images but no text, which were not read: {scans} of {len(pdf)}")
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        notes.append("is an XFA form, whose own pages and values were not read")
    document.content, document.note = _joined(pages, layouts, form), "; it ".join(notes)
    first_lines = (_plain(page).partition("\n")[0] for page in pages if page.text)
    document.title = document.title.strip() or next(first_lines, "")


def _read_pages(pdf: pypdfium2.PdfDocument, stop: float) -> tuple[list[_Page], bool]:
    """The pages, and whether time ran out before the last."""
    pdf.init_forms()
    pages: list[_Page] = []
    chars = 0
    for at in range(len(pdf)):
        if chars > MAX_PAGE_CHARS:
            break
        if chars and time.time() > stop:
            return pages, True
        with closing(pdf[at]) as page, closing(page.get_textpage()) as text_page:
            text = text_page.get_text_range().strip()
            is_scan = not text and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            pages.append(_Page(text, _filled_fields(pdf, page), is_scan))
        chars += len(text)
    return pages, False


def _lost_layouts(layouts: list[Layout], page_count: int) -> list[str]:
    notes = []
    if lost := [str(number) for number, layout in enumerate(layouts, 1) if layout.matters and not layout.text]:
        named = ", ".join(lost[:_MAX_PAGES_NAMED]) + (" and more" if len(lost) > _MAX_PAGES_NAMED else "")
        notes.append(f"has pages that were read without their layout, so words or values may be out of place: {named}")
    if page_count > len(layouts):
        notes.append(f"was read without its layout after page {len(layouts)}, which is the limit")
    return notes


def _joined(pages: list[_Page], layouts: list[Layout], form: Format) -> str:
    parts = []
    for at, page in enumerate(pages):
        text = (layouts[at].text if at < len(layouts) and page.text else "") or _plain(page)
        if page.fields:
            text = f"{text}\n\nFilled form fields:\n\n{page.fields}".lstrip()
        if text:
            parts.append(f"## Page {at + 1}\n\n{text}" if form == "markdown" else f"[Page {at + 1}]\n{text}")
    return "\n\n".join(parts)


def _plain(page: _Page) -> str:
    return LINE_END_HYPHEN.sub("", page.text).replace("\r\n", "\n")


def _filled_fields(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> str:
    """The form's filled fields, which are no part of the page's text, as `- Name: value`. Call `init_forms` first."""
    lines = []
    for at in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        field = raw.FPDFPage_GetAnnot(page, at)
        try:
            if value := _field_value(pdf.formenv, field):
                label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, pdf.formenv, field)
                lines.append(f"- {label or _string(raw.FPDFAnnot_GetFormFieldName, pdf.formenv, field)}: {value}")
        finally:
            raw.FPDFPage_CloseAnnot(field)
    return "\n".join(dict.fromkeys(lines))


def _field_value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    is_shown = not raw.FPDFAnnot_GetFlags(field) & _HIDDEN
    if is_shown and (kind in _WRITTEN or (kind in _TICKED and raw.FPDFAnnot_IsChecked(form, field))):
        return _string(raw.FPDFAnnot_GetFormFieldValue, form, field)
    return ""


def _string(getter: Callable[..., int], form: Any, field: Any) -> str:
    size = getter(form, field, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(form, field, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())

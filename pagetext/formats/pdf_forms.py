"""The values that were filled into a PDF's form, which are no part of its pages' text."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2
from pypdfium2 import raw

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WRITTEN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def filled_fields(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> str:
    """A list of the page's filled fields, as `- Name: value`. The PDF's `init_forms` must have been called."""
    lines = []
    for at in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        field = raw.FPDFPage_GetAnnot(page, at)
        try:
            if value := _value(pdf.formenv, field):
                label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, pdf.formenv, field)
                lines.append(f"- {label or _string(raw.FPDFAnnot_GetFormFieldName, pdf.formenv, field)}: {value}")
        finally:
            raw.FPDFPage_CloseAnnot(field)
    return "\n".join(dict.fromkeys(lines))


def _value(form: Any, field: Any) -> str:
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

"""A Jupyter notebook as Markdown: its prose, its code, and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pagetext.document.syntax import fenced, heading, read_heading, without_data_images
from pagetext.formats.html.page import read_fragment
from pagetext.formats.rewrite import outside_code
from pagetext.pages import PageError, ParsedPage

_COLOURS = re.compile(r"\x1b\[[\d;]*+[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#-]{1,30}")
_OPENING = re.compile(r'\s*+\{\s*+"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"')
_ONLY_A_NAME = re.compile(r"(?:<[^\n]*>)?")  # the plain text of an object that shows itself in another form
_HEADING = re.compile(r"#{1,6} .{1,1000}")


def read_notebook(text: str) -> ParsedPage | None:
    """Reads formats 2 to 4. Returns None for other JSON, and raises PageError for a notebook with nothing to read."""
    try:
        notebook = json.loads(text)
    except ValueError:
        if _OPENING.match(text):
            raise PageError("the notebook is damaged") from None
        return None
    if "nbformat" not in notebook or not notebook.keys() & {"cells", "worksheets", "nbformat_minor"}:
        return None
    named = _stated(notebook, "metadata", "language_info", "name") or _stated(
        notebook, "metadata", "kernelspec", "language"
    )
    cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet.get("cells", [])]
    blocks = [block for cell in cells for block in _blocks(cell, named) if block.strip()]
    if not blocks:
        raise PageError("the notebook has no text")
    first = next(filter(None, map(_HEADING.match, blocks)), None)
    return ParsedPage(title=read_heading(first[0])[0] if first else "", content="\n\n".join(blocks))


def _stated(value: object, *keys: str) -> str:
    """The string under those keys, or "" if the metadata has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _blocks(cell: dict[str, Any], language: str) -> Iterator[str]:
    kind, source = cell.get("cell_type"), _joined(cell.get("source") or cell.get("input"))
    if kind == "markdown":
        yield _prose(source)
    elif kind == "heading":
        yield heading(cell.get("level", 1), source)
    elif source.strip():
        language = cell.get("language", language) if kind == "code" else ""
        yield fenced(source, language if _LANGUAGE.fullmatch(language) else "")
    for output in cell.get("outputs", []):
        yield _output(output)


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", output)
    if markdown := _joined(data.get("text/markdown")):
        return _prose(markdown)
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    else:
        text = _joined(data.get("text/plain") or data.get("text"))
    if _ONLY_A_NAME.fullmatch(text):
        html, tex = (_joined(data.get(f"text/{form}") or data.get(form)) for form in ("html", "latex"))
        if shown := tex or (html and read_fragment(html, "")):
            return f"Output:\n\n{shown}"
    return "Output:\n\n" + fenced(_COLOURS.sub("", text)) if text.strip() else ""


def _prose(markdown: str) -> str:
    """Leaves out the pictures that were pasted in, as Markdown or as HTML."""
    return outside_code(r"""(?<=src=["'])data:[^"'\s]*+""", lambda _: "", without_data_images(markdown))


def _joined(lines: str | list[str] | None) -> str:
    """Format 2 stores lines without their endings."""
    if isinstance(lines, list):
        lines = ("" if any("\n" in line for line in lines) else "\n").join(lines)
    return (lines or "").strip("\n")

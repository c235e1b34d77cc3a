"""Markdown as plain text."""

from collections.abc import Iterator
from typing import Any

import pyromark

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_HEADING_ATTRIBUTES)
_TEXTS = ("Text", "Code", "Html", "InlineHtml")
_BLOCKS = ("Paragraph", "Heading", "CodeBlock", "HtmlBlock", "List", "Table")
_LINES = ("Item", "TableHead", "TableRow")


def plain_text(markdown: str) -> str:
    """The words without their markup. Code keeps its lines, and a table's cells are separated by tabs."""
    pieces: list[str] = []
    gap = ""  # what must stand before the next words
    events: Iterator[Any] = _PARSER.events(markdown)
    for event in events:
        if isinstance(event, str):
            gap = gap or "\n"
            continue
        ((kind, value),) = event.items()
        if kind in _TEXTS:
            pieces += [_after(pieces, gap), value]
            gap = ""
            continue
        name = value if isinstance(value, str) else next(iter(value))
        if kind == "End" and name == "TableCell":
            pieces += [_after(pieces, gap), "\t"]
            gap = ""
        elif kind == "End" and name in _BLOCKS:
            gap = "\n\n"
        elif name in _LINES:
            gap = "\n" if kind == "End" else gap or "\n"
            if kind == "End" and name != "Item":
                pieces[-1] = ""  # a row's last cell needs no tab after it
    return "".join(pieces).rstrip("\n")


def _after(pieces: list[str], gap: str) -> str:
    """The gap, less the line break that the text already ends with. The first words need none."""
    if not pieces:
        return ""
    return gap[1:] if pieces[-1].endswith("\n") else gap

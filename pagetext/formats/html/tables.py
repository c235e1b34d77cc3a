"""Tells a table of data from one that lays out a page, and puts each value in its row and column."""

from collections.abc import Callable
from enum import Enum, auto

from pagetext.formats.html.boxes import HEADINGS, Box

_MAX_COLUMNS = 200
_MAX_SPAN = 20
_MAX_ROW_SPAN = 200
_MAX_REPEATED_CHARS = 300
_MAX_CELL_CHARS = 1500  # in a table with no header


class Shape(Enum):
    GRID = auto()
    FIELDS = auto()  # each row is a name and its value
    ENTRIES = auto()  # one column, under a header
    LAYOUT = auto()


def rows_of(table: Box) -> list[Box]:
    groups = (child for child in table.children if child.tag != "caption")
    return [row for group in groups for row in group.children if row.chars or row.children]


def shape_of(table: Box, rows: list[Box]) -> Shape:
    cells = [cell for row in rows for cell in row.children]
    if table.attributes.get("role") == "presentation" or not any(cell.chars for cell in cells):
        return Shape.LAYOUT
    inner = {each.tag for cell in cells for each in cell.descendants()}
    if "table" in inner and (cells[0].tag != "th" or any(cell.chars > _MAX_CELL_CHARS for cell in cells)):
        return Shape.LAYOUT
    if all([cell.tag for cell in row.children] == ["th", "td"] for row in rows):
        return Shape.FIELDS
    has_header = all(cell.tag == "th" or not cell.chars for cell in rows[0].children)
    one_a_row = all(sum(cell.chars > 0 for cell in row.children) <= 1 for row in rows)
    if one_a_row and (len(rows[0].children) == 1 or len(rows) <= 2):
        return Shape.ENTRIES if has_header and len(rows) > 2 else Shape.LAYOUT
    if "pre" in inner:  # code needs its lines, which a row of Markdown cannot have
        return Shape.ENTRIES if has_header else Shape.LAYOUT
    if not has_header and (inner & HEADINGS or any(cell.chars > _MAX_CELL_CHARS for cell in cells)):
        return Shape.LAYOUT
    return Shape.GRID


def grid_of(rows: list[Box], text_of: Callable[[Box], str]) -> list[list[str]]:
    """The cells' texts. A value that spans rows is on each of them, and the first row is as wide as the widest."""
    grid: list[list[str]] = []
    spanning: dict[int, tuple[int, str]] = {}  # by column: the first row below the cell, and its text
    for number, row in enumerate(rows):
        texts: list[str] = []
        for cell in row.children:
            while spanning and spanning.get(len(texts), (0, ""))[0] > number:
                texts.append(spanning[len(texts)][1])
            text = text_of(cell)
            repeated = text if len(text) <= _MAX_REPEATED_CHARS else f"{text[:_MAX_REPEATED_CHARS]}…"
            width = _span(cell, "colspan", _MAX_SPAN) if len(texts) < _MAX_COLUMNS else 1
            # A header names each column under it.
            own = [text, *[repeated if cell.tag == "th" and len(row.children) > 1 else ""] * (width - 1)]
            if (height := _span(cell, "rowspan", _MAX_ROW_SPAN)) > 1 and len(texts) < _MAX_SPAN:
                spanning |= {len(texts) + at: (number + height, "" if at else repeated) for at in range(width)}
            texts += own
        last = max((column for column, (below, _) in spanning.items() if below > number), default=-1)
        for column in range(len(texts), last + 1):
            below, text = spanning.get(column, (0, ""))
            texts.append(text if below > number else "")
        if any(texts):
            grid.append(texts)
    if grid:
        grid[0] += [""] * (max(map(len, grid)) - len(grid[0]))
    return grid


def _span(cell: Box, name: str, most: int) -> int:
    span = (cell.attributes.get(name) or "")[:3]
    return max(1, min(int(span), most)) if span.isdecimal() else 1

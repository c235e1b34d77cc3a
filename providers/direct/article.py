"""A page's main text, by trafilatura. A thread cannot be stopped, so it is spared the pages known to be slow."""

import re
from collections import defaultdict
from itertools import chain

import trafilatura
from selectolax.lexbor import LexborHTMLParser, LexborNode

from providers.reading import Format

_MAX_ELEMENTS = 10_000
_MAX_CELLS = 50_000
_MAX_COLUMNS = 100
_MAX_STEPS = 20_000_000  # of a pattern that backtracks: about a tenth of a second
_LONG_RUN = re.compile(r"(?<!\s)[^\S\n]{32,}|\\{32,}")
_HOST = re.compile(r"//([^/?#]{253,})")


def article(tree: LexborHTMLParser, url: str, form: Format) -> str | None:
    """None when the page's plain text will have to do."""
    html = tree.html or ""
    if html.count("<") - html.count("</") > _MAX_ELEMENTS or _cells(tree) > _MAX_CELLS or _steps(tree) > _MAX_STEPS:
        return None
    marked = form == "markdown"
    try:
        return trafilatura.extract(
            html, url, output_format="markdown" if marked else "txt", include_links=marked, favor_recall=True
        )
    except Exception:  # whatever a strange page does to the library, its plain text is still there
        return None


def _steps(tree: LexborHTMLParser) -> int:
    """It takes quadratic time over a run of spaces or backslashes, a foreign host name, and unclosed formulas."""
    text = tree.body.text() if tree.body else ""
    unclosed = sum(max(text.count(f"\\{opening}") - text.count(f"\\{closing}"), 0) for opening, closing in ("()", "[]"))
    addresses = (node.attributes["href"] or "" for node in tree.css("[href]"))
    hosts = (host[1] for each in addresses if not each.isascii() and (host := _HOST.search(each)))
    runs = (run[0] for run in _LONG_RUN.finditer(text))
    return sum(len(each) ** 2 for each in chain(hosts, runs)) + unclosed * len(text)


def _cells(tree: LexborHTMLParser) -> int:
    """It pads every row to the width of its table."""
    tables: defaultdict[int, list[int]] = defaultdict(list)
    for row in tree.css("tr"):
        table = row.parent and row.parent.parent
        tables[table.mem_id if table else 0].append(min(sum(map(_columns, row.iter())), _MAX_COLUMNS))
    return sum(len(widths) * max(widths) for widths in tables.values())


def _columns(cell: LexborNode) -> int:
    span = (cell.attributes.get("colspan") or "")[:3]
    return int(span) if span.isdecimal() else 1

"""How one source is written in a reply's text."""

import re

_LIKE_A_CITATION = re.compile(r"^\[(\d+)\](?= .*://)", re.MULTILINE)


def cited(number: int, header: str, passages: str) -> str:
    """Formats one source for a reply's `text`.

    In a page's line that looks like a source header, `[1]` becomes `(1)`, so it cannot pass for another source.
    """
    return f"[{number}] {header}\n" + _LIKE_A_CITATION.sub(r"(\1)", passages)

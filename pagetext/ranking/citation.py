"""How one source is written in a reply's text."""

import re

# Closed code, or the start of a line that looks like a source's header.
_CODE_OR_CITATION = re.compile(
    r"^[ \t]*+(`{3,}+)[^`\n]*+\n(?:(?![ \t]*+\1)[^\n]*+\n)*+[ \t]*+\1`*+$|^\[(\d+)\](?= .*://)", re.MULTILINE
)


def cited(number: int, header: str, passages: str) -> str:
    """Formats one source for a reply's `text`.

    In a page's line that looks like a source header, `[1]` becomes `(1)`, so it cannot pass for another source.
    Code between fences stays exact.
    """
    passages = _CODE_OR_CITATION.sub(lambda found: f"({found[2]})" if found[2] else found[0], passages)
    return f"[{number}] {header}\n{passages}"

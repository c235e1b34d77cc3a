"""Changes the markup in a converter's Markdown, and leaves its code exact."""

import re
from collections.abc import Callable

from pagetext.document.plain import plain_text

_CODE = r"(?P<code>^[ >]*+(?P<fence>`{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ >]*+(?P=fence)|\Z)|(?<!\\)`[^`\n]++`)"


def outside_code(pattern: str, replace: Callable[[str], str], markdown: str) -> str:
    return re.sub(f"{_CODE}|{pattern}", lambda found: found["code"] or replace(found[0]), markdown, flags=re.MULTILINE)


def as_text(markdown: str) -> str:
    """Plain text that keeps the numbers of lists and footnotes, by which a document refers to its own parts."""

    def as_words(mark: str) -> str:
        return f"\\{mark}" if mark.startswith("[") else mark + mark.lstrip().replace(".", "\\.")

    return plain_text(outside_code(r"^ *+\d{1,9}\. |^\[\^", as_words, markdown))

"""Changes the markup in a converter's Markdown, and leaves its code exact."""

import re
from collections.abc import Callable

_CODE = r"(?P<code>^[ >]*+(?P<fence>`{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ >]*+(?P=fence)|\Z)|(?<!\\)`[^`\n]++`)"


def outside_code(pattern: str, replace: Callable[[str], str], markdown: str) -> str:
    return re.sub(f"{_CODE}|{pattern}", lambda found: found["code"] or replace(found[0]), markdown, flags=re.MULTILINE)

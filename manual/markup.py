"""Writes Markdown that code hosts and the site show alike."""

import re
from collections.abc import Iterable, Sequence

import orjson

_CODE_SPAN = re.compile(r"(`[^`]*`)")
_MARKUP = re.compile(r"([*|\[\]])")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are plain text, in which only code spans count as markup."""
    head, *body = (f"| {' | '.join(map(text, row))} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def text(words: str) -> str:
    parts = _CODE_SPAN.split(" ".join(words.split()))
    parts[::2] = [_MARKUP.sub(r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def code(*names: object) -> str:
    return ", ".join(f"`{name}`" for name in names)


def value(default: object) -> str:
    """A default as it is typed, or nothing if it is empty."""
    if default in (None, "", [], (), {}):
        return ""
    return code(default if isinstance(default, str) else orjson.dumps(default).decode())


def one_of(choices: Iterable[object]) -> str:
    listed = code(*choices)
    return listed and f"One of {listed}."


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))

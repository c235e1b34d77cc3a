"""Countries' codes and English names."""

from functools import cache
from pathlib import Path


def is_code(code: str) -> bool:
    return code in _table()


def name_of(code: str) -> str:
    """The English name for a two-letter code, in lower case."""
    return _table()[code][2]


def code_of(word: str) -> str | None:
    """The two-letter code for a name, a three-letter code or a number."""
    return next((code for code, words in _table().items() if word.lower() in words), None)


@cache
def _table() -> dict[str, list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()[1:]
    return {code: words for code, *words in (line.split("|") for line in lines)}

"""Normalizes text to a "plain form" with no percent escapes, invisible characters or full-width letters.

Rules are matched against this form as well as the original.
"""

import re
import unicodedata
from functools import cached_property, lru_cache
from urllib.parse import unquote

Span = tuple[int, int]

_MAX_EXPANSION = 4  # a few ligatures stand for whole phrases
_UNIT = re.compile(r"[^ -~]|%(?:25)?[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}")


@lru_cache(maxsize=8192)
def _plain(unit: str, caseless: bool) -> str:
    """One character, or its percent escape, in plain form."""
    if unit[0] == "%":
        unit = unquote(unquote(unit))[0]
    if unit.isspace():
        return " "
    if not unit.isprintable():
        return ""
    plain = unicodedata.normalize("NFKD", unit)
    plain = plain if len(plain) <= _MAX_EXPANSION else unit
    return plain.casefold() if caseless else plain


def is_plain(text: str) -> bool:
    return "%" not in text and text.isprintable() and (text.isascii() or unicodedata.is_normalized("NFKD", text))


class Folded:
    """A text in plain form, with a mapping from its positions back to the original's."""

    def __init__(self, original: str, *, caseless: bool = False) -> None:
        self._original, self._caseless = original, caseless
        text = original.casefold() if caseless else original
        self._aligned = len(text) == len(original) and is_plain(text)
        if not self._aligned:
            text = _UNIT.sub(lambda unit: _plain(unit[0], caseless), original)
            text = text.casefold() if caseless else text
        self.text = text

    def in_original(self, span: Span) -> Span:
        if self._aligned:
            return span
        starts, ends = self._origins
        return starts[span[0]], ends[span[1] - 1]

    def splits_a_letter(self, end: int) -> bool:
        """Whether a match that ends here stops inside one of the original's characters, as e does in é."""
        return not self._aligned and end < len(self.text) and self._origins[0][end] == self._origins[0][end - 1]

    @cached_property
    def _origins(self) -> tuple[list[int], list[int]]:
        """Where each character of the plain form starts and ends in the original."""
        starts, ends, done = list[int](), list[int](), 0
        for unit in _UNIT.finditer(self._original):
            start, end = unit.span()
            count = len(_plain(unit[0], self._caseless))
            starts += [*range(done, start), *[start] * count]
            ends += [*range(done + 1, start + 1), *[end] * count]
            done = end
        return [*starts, *range(done, len(self._original))], [*ends, *range(done + 1, len(self._original) + 1)]

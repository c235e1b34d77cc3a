"""A kind of value that is known by its form.

Python's engine backtracks, so every pattern must keep to one rule: a repeat is bounded, or nothing after it can fail,
or a lookbehind lets it start only once in a run. `bench/growth.py` measures that.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from balancer.policy.folding import Span

Found = Iterator[tuple[str, Span]]  # each value's kind and place


@dataclass(frozen=True, slots=True)
class Shape:
    kind: str
    marks: tuple[str, ...]  # in lower case; a text that holds none of them is not searched
    pattern: str  # the value is its first group, or else the whole match
    check: Callable[[str], object] = bool

    def find(self, text: str, *, any_case: bool = False) -> Found:
        pattern = _compiled(self.pattern, any_case)
        group = min(pattern.groups, 1)
        for match in pattern.finditer(text):
            if self.check(match[group]):
                yield self.kind, match.span(group)


@cache
def _compiled(pattern: str, any_case: bool) -> re.Pattern[str]:
    """Compiled when first needed, which for most is never. In ASCII mode, Chinese text is no part of a word."""
    return re.compile(pattern, re.ASCII | re.DOTALL | (re.IGNORECASE if any_case else 0))

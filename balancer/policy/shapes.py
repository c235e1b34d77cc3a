"""`ValuePattern`: a kind of sensitive value that is recognized by a regular expression.

Python's engine backtracks, so to stay linear each repeat in a pattern must be bounded, or be followed by nothing that
can fail, or have a lookbehind that lets it start only once in a run of characters. `bench/growth.py` measures that.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from balancer.policy.folding import Span

Found = Iterator[tuple[str, Span]]  # each value's kind and place


@dataclass(frozen=True, slots=True)
class ValuePattern:
    kind: str
    marks: tuple[str, ...]  # lower-case substrings; `find_secrets` skips the pattern if the text has none of them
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
    """Compiles a pattern on first use, as most are never needed. ASCII mode keeps Chinese text out of word matches."""
    return re.compile(pattern, re.ASCII | re.DOTALL | (re.IGNORECASE if any_case else 0))

"""Matchers for the phrases and regular expressions that an operator lists in a policy."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from balancer.policy.folding import Folded, Span

_GAPS = " _.+/·‐–—-"  # characters that separate words in prose, names and URLs
_NO_GAPS = str.maketrans("", "", _GAPS)
_MAX_MATCHES = 50
_PATTERN_BYTES = 1 << 20


def squeezed(folded: str) -> str:
    """Removes word separators, for a quick pre-check: a term can match only if the squeezed text has it, squeezed."""
    return folded.translate(_NO_GAPS)


class Phrase:
    """A term that matches whole words, ignoring case, character width and separators."""

    def __init__(self, term: str) -> None:
        """Raises ValueError if nothing is left to match."""
        self._folded = Folded(term, caseless=True).text
        self.letters = squeezed(self._folded)
        if not self.letters:
            raise ValueError("it has no letter or digit")

    def find(self, text: Folded) -> Iterator[Span]:
        for match in _phrase_pattern(self._folded).finditer(text.text):
            if not text.splits_a_letter(match.end()):
                yield text.in_original(match.span())


@lru_cache(maxsize=1024)
def _phrase_pattern(term: str) -> re.Pattern[str]:
    gaps = _GAPS.replace("+", "") if "+" in term else _GAPS  # keep "+" in a term such as C++
    letters = [each for each in term if each not in gaps]
    body = f"[{re.escape(gaps)}]*+".join(map(re.escape, letters))
    # Require a word boundary only at an end that is a Latin letter or a digit, since Chinese has no spaces.
    first, last = ("[0-9]" if each.isdigit() else "[a-z]" * ("a" <= each <= "z") for each in (letters[0], letters[-1]))
    return re.compile(f"{first and f'(?<!{first})'}{body}{last and f'(?!{last})'}")


class Pattern:
    """A regular expression, run by RE2, which never backtracks."""

    def __init__(self, pattern: str) -> None:
        """Raises ValueError if RE2 refuses it, or if it matches every text."""
        import re2  # only an install that has a pattern pays for the import

        options = re2.Options()
        options.case_sensitive, options.log_errors, options.never_capture = False, False, True
        options.max_mem = _PATTERN_BYTES
        try:
            self._compiled: Any = re2.compile(pattern, options)
        except re2.error as error:
            raise ValueError(error.args[0].decode(errors="replace")) from None
        if self._compiled.search(""):
            raise ValueError("it matches an empty text")

    def find(self, text: str) -> Iterator[Span]:
        # RE2 takes UTF-8, which cannot encode a lone surrogate.
        for count, match in enumerate(self._compiled.finditer(text.encode(errors="replace").decode())):
            if count == _MAX_MATCHES:  # each search may scan to the end, so stop here and treat the rest as one match
                yield match.start(), len(text)
                return
            if match.end() > match.start():
                yield match.span()

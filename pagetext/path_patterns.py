"""The patterns that choose a site's pages by their paths. RE2 runs them, and never backtracks."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pagetext.pages import PageError

_PATTERN_BYTES = 256 * 1024
_MAX_INSTRUCTIONS = 20_000  # of one list's compiled patterns, which bounds the time that compiling them takes


class PathPatterns(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def compiled(patterns: Sequence[str]) -> list[Any]:
    """Raises ValueError, which names the pattern by its position, if RE2 refuses one or they are too large."""
    if not patterns:
        return []
    import re2  # only a call that has a pattern pays for the import

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _PATTERN_BYTES
    programs, size = [], 0
    for number, pattern in enumerate(patterns, 1):
        try:
            programs.append(re2.compile(pattern, options))
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").partition(":")[0]
            raise ValueError(f"entry {number} is not an RE2 pattern, such as ^/docs/.* ({cause})") from None
        size += programs[-1].programsize
        if size > _MAX_INSTRUCTIONS:
            raise ValueError("the patterns are too complex")
    return programs


def matching(urls: Sequence[str], patterns: PathPatterns) -> list[str]:
    """The URLs whose path has a match of some included pattern, if there are any, and of no excluded one."""
    try:
        include, exclude = compiled(patterns.include), compiled(patterns.exclude)
    except ValueError as error:  # a policy's redaction can break a pattern that was valid
        raise PageError(f"the path patterns cannot be applied: {error}") from None

    def found(programs: list[Any], url: str) -> bool:
        path = urlsplit(url).path.encode(errors="replace").decode() or "/"
        return any(each.search(form) for form in {path, unquote(path)} for each in programs)

    return [url for url in urls if (not include or found(include, url)) and not found(exclude, url)]

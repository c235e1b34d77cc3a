"""Applies a call's path patterns in a worker, since many patterns on many long paths take seconds."""

from collections.abc import Sequence

from pagetext.pages import PageError
from pagetext.path_patterns import PathPatterns, matching
from pagetext.workers import TEXT_WORKERS, WorkerError

_SECONDS = 10.0


async def with_wanted_paths(urls: Sequence[str], patterns: PathPatterns) -> set[str]:
    """The URLs that the patterns let through. Raises PageError or Overloaded."""
    if not (urls and any(patterns)):
        return set(urls)
    try:
        return set(await TEXT_WORKERS.run(matching, urls, patterns, timeout=_SECONDS, size=sum(map(len, urls))))
    except WorkerError as error:
        raise PageError(f"the path patterns cannot be applied: {error}") from None

"""Judges whether any page seems to answer."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

from pagetext.ranking.candidates import Lists
from pagetext.ranking.lexical import Match
from pagetext.ranking.terms import Query

_ENOUGH = 0.4
_LEAST_LOG_ODDS = -5.0  # a chance of 0.7%


def is_weak(lists: Lists, queries: Sequence[Query], log_odds: Sequence[float | None]) -> bool:
    """Whether no passage has enough of any query in or around it. `log_odds` has a model's for each query."""
    by_query = zip(*(each.matches for own in lists for each in own), strict=True)
    return not any(map(_is_answered, queries, by_query, log_odds))


def _is_answered(query: Query, matches: Sequence[Match], log_odds: float | None) -> bool:
    if query.is_foreign and log_odds is not None and log_odds < _LEAST_LOG_ODDS:
        return False
    fit = max(each.fit for each in matches)
    # A passage with the whole query is enough, even if a long page has those words nowhere else.
    support = max(fit**2, *(each.support for each in matches))
    if query.terms and not query.is_foreign:
        # The longer a query, the less of it need be in one place.
        return fit * support * math.sqrt(len(query.terms)) >= _ENOUGH
    found = reduce(or_, (each.terms for each in matches))
    if 2 * (found & query.untranslated).bit_count() < query.untranslated.bit_count():
        return False
    # One missing word says little, since the pages may use a translation that the glossary lacks.
    return sum(map(query.expects, range(len(query.terms)))) < 2 or support >= _ENOUGH

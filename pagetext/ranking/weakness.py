"""Judges whether any page seems to answer."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

from pagetext.ranking.candidates import Lists
from pagetext.ranking.lexical import Match
from pagetext.ranking.terms import Query

_ENOUGH = 0.45


def is_weak(lists: Lists, queries: Sequence[Query]) -> bool:
    """Whether no passage has enough of any query in or around it."""
    by_query = zip(*(each.matches for own in lists for each in own), strict=True)
    return not any(map(_is_answered, queries, by_query))


def _is_answered(query: Query, matches: Sequence[Match]) -> bool:
    found = reduce(or_, (each.terms for each in matches))
    if query.is_foreign or not query.terms:  # only what a translation keeps can tell, and there may be none
        return 2 * (found & query.untranslated).bit_count() >= query.untranslated.bit_count()
    weights = [term.weight for term in query.terms]
    anywhere = sum(weight for number, weight in enumerate(weights) if found >> number & 1) / sum(weights)
    # The longer a query, the less of it need be in one place.
    return max(each.fit for each in matches) * anywhere * math.sqrt(len(weights)) >= _ENOUGH

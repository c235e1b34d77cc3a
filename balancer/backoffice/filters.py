"""Finding audit rows. The admin, the API and `bowen erase` all filter here."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet

from balancer.audit.privacy import hashed
from balancer.backoffice.rollups import roll_up
from balancer.backoffice.text_index import provider_term, rows_holding, text_terms
from balancer.models import SearchLog
from balancer.models.owners import BY_A_USER, Kind, Owners
from balancer.models.search_log import HAS_HITS, MAX_NAME_CHARS, PARTIAL_INDEXES
from pagetext.characters import one_line
from providers.models import Vault

_OWNER_FILTERS = {"client": Kind.CLIENT, "end_user": Kind.USER, "provider": Kind.PROVIDER}


def filter_searches(
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    client: str = "",
    end_user: str = "",
    run: str = "",
    provider: str = "",
    outcome: str = "",
    text: str = "",
    policy: bool = False,
) -> QuerySet[SearchLog]:
    """The rows that match every filter given. `since` is inclusive and `until` is not.

    `provider` matches every provider that saw the query, whether or not it served the reply. `text` matches part of
    a query, the whole of one that was stored as a keyed hash, or a search's id. The others match exactly.
    `policy` keeps the calls that a rule of a policy applied to. A client, user or provider is named by its label
    (see `balancer.models.owners`), which finds its rows under earlier names too.
    """
    rows = SearchLog.objects.all()
    if policy:
        rows = rows.filter(HAS_HITS)
    if since:
        rows = rows.filter(created_at__gte=since)
    if until:
        rows = rows.filter(created_at__lt=until)
    for name, given in {"client": client, "end_user": end_user, "run": run, "outcome": outcome}.items():
        if given:
            if not (value := one_line(given)[:MAX_NAME_CHARS]):  # or a blank name would erase every row with none
                return rows.none()
            kind = _OWNER_FILTERS.get(name)
            rows = rows.filter(_of_caller(kind, name, value) if kind else Q(**{name: value}))
            # SQLite uses a partial index only if its condition is repeated.
            if value != PARTIAL_INDEXES.get(name, value):
                rows = rows.exclude(**{name: PARTIAL_INDEXES[name]})
    if provider := one_line(provider):
        rows = rows.filter(_of_provider(provider))
    return rows.filter(_matching(one_line(text))) if one_line(text) else rows


def _of_caller(kind: str, column: str, label: str) -> Q:
    """The rows of the client or end user with this label, under all its names. Any other text matches as stored."""
    owners, as_stored = Owners(kind), Q(**{column: label})
    if not (owner := owners.by_label.get(label)):
        return as_stored
    names = owners.names_of(owner)
    own = _any(Q(**{column: name}) & owners.meant_by(name, owner) for name in names)
    if kind == Kind.USER:
        own = (own & BY_A_USER) | (as_stored & ~BY_A_USER)
    elif owners.is_built_in(label):
        own |= as_stored
    # The list of names lets the column's index find the rows.
    return Q(**{f"{column}__in": sorted({*names, label})}) & own


def _of_provider(label: str) -> Q:
    def saw(name: str) -> Q:
        return Q(provider=name) | Q(called__contains=f",{name},")

    owners = Owners(Kind.PROVIDER)
    if not (owner := owners.by_label.get(label)):
        return _indexed(saw(label), [provider_term(label)])
    names = owners.names_of(owner)
    own = _any(saw(name) & owners.meant_by(name, owner) for name in names)
    return _indexed(own, *([provider_term(name)] for name in names))


def _any(conditions: Iterable[Q]) -> Q:
    return reduce(or_, conditions, Q(pk__in=[]))


def namesakes(filters: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A (filter, label) for each other owner that has had a name in these filters."""
    given = {name: one_line(filters[name]) for name in _OWNER_FILTERS if filters.get(name)}
    return [(name, label) for name, text in given.items() for label in Owners(_OWNER_FILTERS[name]).namesakes(text)]


def _matching(text: str) -> Q:
    its_hash = hashed(text, Vault.pepper())
    holds = Q(query__icontains=text)
    if connection.vendor == "sqlite" and any(each.lower() != each.upper() for each in text if not each.isascii()):
        holds = Q(query__iregex=re.escape(text))  # SQLite's LIKE ignores case for ASCII letters only
    found = _indexed(holds | Q(query=its_hash), text_terms(text), text_terms(its_hash))
    with suppress(ValueError):
        found |= Q(pk=UUID(text))
    return found


def _indexed(condition: Q, *alternatives: list[str]) -> Q:
    """`condition`, limited to the rows that the text index finds for any of the term lists in `alternatives`.

    Returns `condition` unchanged if the index cannot narrow some list down to a few rows.
    """
    roll_up()
    ids = []
    for terms in alternatives:
        if (holding := rows_holding(terms)) is None:
            return condition
        ids += holding
    return Q(pk__in=ids) & condition

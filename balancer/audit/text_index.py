"""An index of what each audit row asked and where it went, so that a rare text or provider is found without a scan.

A text's terms are among those of every text that contains it. So the index misses no row, and the filter itself
weeds out those that only share terms. The roll-up fills it, which keeps that work out of a search.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import connection

from balancer.models import SearchTerms
from balancer.storage.database import insert_rows

# With more matches than this, reading the newest rows fills a page sooner than sorting the matches does.
COMMON = 2000

_ASKED = 12  # more terms than this narrow no further
_PAGES_A_STEP = 200
_NO_LETTER = re.compile(r"[\W_]")
_TRIGRAM = re.compile(r"(?=(...))")
_WIDE = re.compile(r"[^\x00-\u2e7f]")  # a Chinese word is often shorter than a trigram

_TABLE = SearchTerms._meta.db_table
_FTS = f"{_TABLE}_fts"
_HOLDING = {
    "sqlite": f"SELECT search_id FROM {_FTS} JOIN {_TABLE} ON id = {_FTS}.rowid WHERE {_FTS} MATCH %s LIMIT %s",
    # Materialised, or the limit tempts the planner to scan the table for a term that is not there.
    "postgresql": f"WITH found AS MATERIALIZED (SELECT search_id FROM {_TABLE} WHERE string_to_array(terms, ' ') @> "
    "string_to_array(%s, ' ')) SELECT search_id FROM found LIMIT %s",
}


def text_terms(text: str) -> list[str]:
    """Letters and digits only, so that none is syntax to either database."""
    plain = _NO_LETTER.sub("0", text.upper().casefold())
    return list(dict.fromkeys(_TRIGRAM.findall(plain) + _WIDE.findall(plain)))


def provider_term(name: str) -> str:
    return f"to{zlib.crc32(name.lower().encode()):08x}"


def index_rows(rows: Iterable[Any]) -> None:
    def terms(row: Any) -> str:
        providers = {row.provider, *row.called.split(",")} - {""}
        return " ".join([*text_terms(row.query), *map(provider_term, providers)])

    insert_rows(SearchTerms, ("search_id", "terms"), [(row.id.hex, terms(row)) for row in rows], "DO NOTHING")


def rows_holding(terms: Sequence[str]) -> list[UUID | str] | None:
    """The ids of the rows that may hold all these terms, or None if the index cannot narrow them down."""
    if not terms:
        return None
    with connection.cursor() as cursor:
        cursor.execute(_HOLDING[connection.vendor], [" ".join(terms[:: len(terms) // _ASKED + 1]), COMMON + 1])
        found = [search_id for (search_id,) in cursor.fetchall()]
    return found if len(found) <= COMMON else None


def purge_deleted(between_steps: Callable[[], None]) -> None:
    """SQLite's index keeps the terms of deleted rows until it is rewritten. This does that in short transactions."""
    pages = -_PAGES_A_STEP  # a negative count starts a merge of everything, and a positive one carries it on
    with connection.cursor() as cursor:
        while True:
            before = connection.connection.total_changes
            cursor.execute(f"INSERT INTO {_FTS} ({_FTS}, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:
                return
            pages = _PAGES_A_STEP
            between_steps()

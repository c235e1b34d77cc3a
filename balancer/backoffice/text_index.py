"""An index of each audit row's query and providers, so that a rare text or provider is found without a table scan.

A query contains every term of each of its substrings, so the index misses no match. The caller's exact filter then
removes false positives. The roll-up job fills the index, which keeps that work off the search path.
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

_ASKED = 12  # the most terms in one lookup; more would not narrow it further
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
    """The text's distinct trigrams and wide (CJK) characters, case-folded.

    Anything but a letter or digit becomes "0", so that neither database reads a term as query syntax.
    """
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
    """Rewrites SQLite's full-text index in short transactions, since until then it keeps deleted rows' terms."""
    pages = -_PAGES_A_STEP  # a negative count starts a merge of everything, and a positive one carries it on
    with connection.cursor() as cursor:
        while True:
            before = connection.connection.total_changes
            cursor.execute(f"INSERT INTO {_FTS} ({_FTS}, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:
                return
            pages = _PAGES_A_STEP
            between_steps()

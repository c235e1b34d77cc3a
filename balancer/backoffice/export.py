"""Downloads: the audit, streamed a page at a time, and reports as CSV."""

import codecs
import io
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import orjson
from asgiref.sync import sync_to_async
from defusedcsv import csv
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.utils import timezone

from balancer.audit.privacy import hashed
from balancer.audit.rows import COLUMNS
from balancer.backoffice.history import acting_as, record_event
from balancer.models import SearchLog
from pagetext.characters import one_line
from providers.models import Vault

FORMATS = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}

_PAGE = 500
_CSV_START = codecs.BOM_UTF8  # without a byte order mark, Excel garbles Chinese
# Filters that the history stores unhashed. Its readers may lack permission to see what was searched for or by whom.
_IMPERSONAL_FILTERS = frozenset({"since", "until", "client", "provider", "outcome", "policy"})

Values = dict[str, Any]


def export_response(
    queryset: QuerySet[SearchLog], format: str, actor: object, filters: Mapping[str, object] | None = None
) -> StreamingHttpResponse:
    """Stream these rows, newest first, as "csv" or "jsonl", and record the export as made by `actor`.

    The caller checks the permission. `filters` are the ones that selected the rows, and go into the history entry.
    """
    content_type, now = FORMATS[format], timezone.now()
    with acting_as(actor):
        record_event("export", SearchLog, format=format, rows=queryset.count(), **described(filters or {}))
    headers = {
        "Content-Disposition": f'attachment; filename="bowen-searches-{now:%Y%m%d-%H%M%S}.{format}"',
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(_chunks(queryset, format), content_type=content_type, headers=headers)


def csv_download(file_name: str, rows: Iterable[Iterable[object]]) -> HttpResponse:
    """A report that is small enough to be sent in one piece."""
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return HttpResponse(_CSV_START + _csv_lines(rows), FORMATS["csv"], headers=headers)


def described(filters: Mapping[str, object]) -> dict[str, str]:
    """The non-empty filters for a history entry. Values that could reveal a query or user become keyed hashes."""
    pepper, texts = Vault.pepper(), {name: one_line(str(value)) for name, value in filters.items() if value}
    return {name: text if name in _IMPERSONAL_FILTERS else hashed(text, pepper) for name, text in texts.items()}


def page_after(rows: QuerySet[SearchLog], last: Mapping[str, Any] | None, size: int, *more: str) -> list[Values]:
    """The page after row `last`, newest first, with any `more` columns. By keyset, so every page costs the same."""
    if last:
        rows = rows.filter(created_at__lte=last["created_at"])
        rows = rows.exclude(created_at=last["created_at"], id__gte=last["id"])
    # To sort by id too, SQLite reads every row of a client that has had several names. Only a tie needs that.
    values = rows.values(*COLUMNS, *more)
    page = list(values.order_by("-created_at")[: size + 1])
    if len(page) > size and page[-1]["created_at"] == page[-2]["created_at"]:
        page = list(values.order_by("-created_at", "-id")[:size])
    return [as_served(row) for row in sorted(page, key=itemgetter("created_at", "id"), reverse=True)[:size]]


def page_forward(rows: QuerySet[SearchLog], after: int, last: int, size: int) -> list[Values]:
    """Up to `size` rows whose position in the seal chain is above `after` and at most `last`, in that order.

    Positions are assigned after commit, so paging by position never skips a row that was committed late.
    """
    page = rows.filter(position__gt=after, position__lte=last).order_by("position")
    return [as_served(row) for row in page.values(*COLUMNS, "position")[:size]]


def as_served(row: Values) -> Values:
    return row | {"called": [name for name in row["called"].split(",") if name]}


async def _chunks(rows: QuerySet[SearchLog], format: str) -> AsyncIterator[bytes]:
    """Yields the export in pieces.

    Asynchronous, because under ASGI Django reads a plain iterator to its end before it sends anything.
    """
    render: Callable[[Sequence[Values]], bytes] = _as_csv if format == "csv" else _as_json_lines

    def read(last: Values | None) -> tuple[bytes, Values | None]:
        page = page_after(rows, last, _PAGE)
        return render(page), page[-1] if len(page) == _PAGE else None

    if format == "csv":
        yield _CSV_START + _csv_lines([COLUMNS])
    chunk, last = await sync_to_async(read)(None)
    yield chunk
    while last:
        chunk, last = await sync_to_async(read)(last)
        yield chunk


def _as_csv(page: Sequence[Values]) -> bytes:
    return _csv_lines([_cell(row[column]) for column in COLUMNS] for row in page)


def _csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, int | float):
        return value
    # One line, stripped: a spreadsheet skips leading blanks to find a formula, and defusedcsv does not.
    return one_line(
        value if isinstance(value, str) else orjson.dumps(value, option=orjson.OPT_UTC_Z).decode().strip('"')
    )


def _as_json_lines(page: Sequence[Values]) -> bytes:
    lines = b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z) for row in page)
    for mark in "\x85\u2028\u2029":  # legal in JSON, but some readers end a line there
        lines = lines.replace(mark.encode(), b"\\u%04x" % ord(mark))
    return lines

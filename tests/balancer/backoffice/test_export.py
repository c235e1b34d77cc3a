import csv
import io
import json

from django.utils import timezone

from balancer.audit.rows import COLUMNS
from balancer.backoffice.export import export_response
from balancer.models import SearchLog
from tests.support.audit_rows import store

AWKWARD = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1", " =1+1", 'a,"b"\n=1+1', "<b>潮汐</b>\u2028\x85."]


async def chunks(format):
    return [chunk async for chunk in export_response(SearchLog.objects.all(), format, "ada")]


async def test_no_cell_is_a_formula_and_each_row_is_one_line(transactional_db):
    for text in AWKWARD:
        store(query=text, end_user=text, run=text, error=text, urls=[text])

    text = b"".join(await chunks("csv")).decode("utf-8-sig")

    header, *rows = csv.reader(io.StringIO(text))
    assert (tuple(header), len(rows), len(text.splitlines())) == (COLUMNS, len(AWKWARD), len(AWKWARD) + 1)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert {"'=1+1", 'a,"b" =1+1', "<b>潮汐</b> ."} < {row[COLUMNS.index("query")] for row in rows}


async def test_json_lines_keep_the_text_exactly(transactional_db):
    for text in AWKWARD:
        store(query=text)
    lines = b"".join(await chunks("jsonl")).decode().splitlines()
    assert sorted(json.loads(line)["query"] for line in lines) == sorted(AWKWARD)


async def test_pages_that_share_one_moment_lose_no_row(transactional_db):
    stored = store(1201, timezone.now())
    pages = await chunks("jsonl")
    assert [page.count(b"\n") for page in pages] == [500, 500, 201]
    assert {json.loads(line)["id"] for page in pages for line in page.splitlines()} == {row.id for row in stored}


async def test_a_page_is_read_only_when_it_is_wanted(transactional_db):
    store(600)
    response = export_response(SearchLog.objects.all(), "jsonl", "ada")
    stream = aiter(response)
    await anext(stream)
    SearchLog.objects.all().delete()
    assert response.is_async
    assert b"".join([chunk async for chunk in stream]) == b""

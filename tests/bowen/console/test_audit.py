import csv
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from balancer.core.callers import Caller
from balancer.core.request import SearchRequest, parse
from balancer.models import AuditSettings, Change, SearchLog
from balancer.pipeline import search
from tests.support.console import HISTORY, PLAYGROUND, SEARCHES, staff

MARKUP = '=1+1<img id="planted" src=x onerror=alert(1)>"\'</pre>{{ 7 }}'


async def search_as(world, query, *, client="anonymous", user="", run="", **fields):
    caller = Caller(world.gateway.clients.named(client), "test", user, run)
    return await search(world.gateway, parse(SearchRequest, {"query": query, **fields}), caller)


async def test_each_filter_narrows_the_list_and_the_export_alike(world):
    await world.add("tavily")
    brave = await world.add("brave")
    await search_as(world, "spring tides", client="app", user="ada", run="r1")
    await search_as(world, "kiln glaze", providers=["brave"])
    brave.behaviour.fault = "empty"
    await search_as(world, "neap tides", providers=["brave"], fallback=False)
    SearchLog.objects.filter(query="kiln glaze").update(created_at="2020-05-05 10:00Z")
    auditor = await staff(world, "auditor")
    for name, value, queries in [
        ("client", "app", ["spring tides"]),
        ("end_user", "ada", ["spring tides"]),
        ("run", "r1", ["spring tides"]),
        ("provider", "brave", ["neap tides", "kiln glaze"]),
        ("outcome", "empty", ["neap tides"]),
        ("text", "TIDES", ["neap tides", "spring tides"]),
        ("since", "2020-05-05T10:01", ["neap tides", "spring tides"]),
        ("until", "2020-05-05T10:01", ["kiln glaze"]),
        ("since", "2020-05-06", ["neap tides", "spring tides"]),
        ("until", "2020-05-06", ["kiln glaze"]),
    ]:
        assert (await auditor.get(SEARCHES, **{name: value})).texts("#searches a") == queries
        lines = (await auditor.get(f"{SEARCHES}export/", format="jsonl", **{name: value})).html.splitlines()
        assert [json.loads(line)["query"] for line in lines] == queries
    assert {change.who for change in Change.objects.all() if change.event == "export"} == {"auditor"}


@pytest.mark.parametrize(("path", "since"), [(SEARCHES, "0001-01-01T00:00+14:00"), (f"{SEARCHES}export/", "yesterday")])
async def test_a_filter_that_cannot_be_read_matches_nothing(world, path, since):
    await world.add("tavily")
    await world.search("tides")
    page = await (await staff(world, "auditor")).get(path, since=since)
    assert f"“{since}” is not a valid date." in page.errors
    assert "tides" not in page.html


async def test_pages_reach_every_row_once_even_at_one_instant(world):
    await world.add("tavily")
    await world.many(60, at_once=20)
    SearchLog.objects.update(created_at="2026-01-01 00:00:00.5Z")
    auditor = await staff(world, "auditor")
    first = await auditor.get(SEARCHES, client="anonymous")
    second = await auditor.get(first.tree.css_first("[rel=next]").attributes["href"])
    assert sorted(first.texts("#searches a") + second.texts("#searches a")) == sorted(row.query for row in world.rows())
    assert not second.tree.css("[rel=next]")


def test_the_list_never_counts_or_scans_the_audit_for_its_choices(admin_client):
    with CaptureQueriesContext(connection) as queries:
        assert admin_client.get(SEARCHES).status_code == 200
    [sql] = [query["sql"] for query in queries if SearchLog._meta.db_table in query["sql"]]
    assert sql.endswith("LIMIT 52")


async def test_a_rows_page_shows_its_attempts_and_urls(world):
    (await world.add("brave")).behaviour.fault = "spent"
    await world.add("tavily")
    reply = await world.search("tides")
    page = await (await staff(world, "auditor")).get(f"{SEARCHES}{reply.id}/change/")
    assert page.texts("#attempts .bw-pill") == ["Out of quota", "Served"]
    assert page.texts("#urls a") == [result.url for result in reply.results]


async def test_a_hashed_query_is_found_by_its_text_and_not_shown(world):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy="hashed")
    reply = await world.search("a private matter")
    auditor = await staff(world, "auditor")
    assert (await auditor.get(SEARCHES, text="a private matter")).texts("#searches a")[0].startswith("hash:")
    page = await auditor.get(f"{SEARCHES}{reply.id}/change/")
    assert "private" not in page.html
    assert (len(page.texts("#urls li")), page.texts("#urls a")) == (5, [])


async def test_markup_and_formulas_stay_text_on_every_page(world):
    await world.add("tavily", key_fields={"label": MARKUP})
    await world.add("exa")
    reply = await search_as(world, f"{MARKUP}\nsecond line", user=MARKUP, run=MARKUP)
    SearchLog.objects.update(
        urls=["javascript:alert(1)"], error=MARKUP, attempts=[{"provider": MARKUP, "outcome": MARKUP, "detail": MARKUP}]
    )
    admin = await staff(world)
    paths = (
        SEARCHES,
        f"{SEARCHES}{reply.id}/change/",
        HISTORY,
        "/admin/bowen_providers/apikey/",
        "/admin/bowen_balancer/breaker/",
    )
    pages = [await admin.get(path) for path in paths]
    pages += [await admin.get(SEARCHES, text=MARKUP), await admin.post(PLAYGROUND, query=MARKUP)]
    for page in pages:
        assert '<img id="planted"' in page.text
        assert not page.tree.css('#planted, [href^="javascript:a"]')
    lines = (await admin.get(f"{SEARCHES}export/", format="csv", run=MARKUP)).html.splitlines()
    assert [row["query"] for row in csv.DictReader(lines)] == [f"'{MARKUP} second line"]

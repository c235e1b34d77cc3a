import csv
import io
import json
from datetime import UTC, datetime

from balancer.models import Change
from tests.support.audit_rows import store
from tests.support.credentials import login

MARCH = datetime(2026, 3, 2, 12, tzinfo=UTC)


async def test_a_reply_s_id_leads_to_its_row(world, api):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    tavily.keys.clear()
    reply = (await world.http.get("/api/v1/search?query=潮汐", headers={"X-Bowen-User": "ada"})).json()

    row = (await api.get(f"/api/v1/searches/{reply['id']}")).json()

    assert (row["id"], row["query"], row["end_user"], row["client"]) == (reply["id"], "潮汐", "ada", "anonymous")
    assert (row["provider"], row["called"]) == ("brave", ["tavily", "brave"])
    assert [attempt["outcome"] for attempt in row["attempts"]] == ["invalid", "ok"]
    assert row["urls"] == [result["url"] for result in reply["results"]]
    assert (await api.get("/api/v1/searches?provider=tavily&end_user=ada&text=潮")).json()["results"] == [row]
    assert (await api.get(f"/api/v1/searches/{'0' * 32}")).status_code == 404


async def test_pages_skip_and_repeat_nothing_while_rows_arrive(api):
    wanted = store(7, MARCH) + store(3, MARCH.replace(hour=13))
    store(2, MARCH, client="other")
    seen, url = [], "/api/v1/searches?client=app&limit=3&since=2026-03-02"
    while url:
        page = (await api.get(url)).json()
        seen, url = [*seen, *(row["id"] for row in page["results"])], page["next"]
        store()
    assert seen == sorted((row.id for row in wanted), reverse=True)


async def test_a_bad_filter_is_named(api):
    bad = {"since": "soon", "outcome": "fine", "cursor": "x", "limit": "0", "user": "ada", "text": "\0"}
    bad |= {"until": "0001-01-01T00:00:00+10:00"}
    for name, value in bad.items():
        assert (await api.get("/api/v1/searches", params={name: value})).json()["error"]["field"] == name
    assert (await api.get("/api/v1/searches/export?format=xml")).json()["error"]["field"] == "format"
    assert (await api.get(f"/api/v1/searches?cursor={'9' * 17}_{'f' * 32}")).status_code == 200


async def test_an_export_is_filtered_and_recorded_without_its_text(world, api):
    store(2, query="merger plans"), store(query="tides")
    auditor = login("auditor")

    as_csv = await world.http.get("/api/v1/searches/export?text=merger&client=app", headers=auditor)
    as_lines = await world.http.get("/api/v1/searches/export/?format=jsonl&text=merger", headers=auditor)

    assert [row["query"] for row in csv.DictReader(io.StringIO(as_csv.text))] == ["merger plans"] * 2
    listed = (await api.get("/api/v1/searches?text=merger")).json()["results"]
    assert [json.loads(line) for line in as_lines.text.splitlines()] == listed
    assert as_csv.headers["content-disposition"].endswith('.csv"')
    entry = Change.objects.all()[1]
    assert (entry.who, entry.event, entry.remote_addr) == ("auditor-0", "export", "127.0.0.1")
    assert {("rows", "", "2"), ("client", "", "app")} < set(entry.details)
    assert "merger" not in (await api.get("/api/v1/history")).text

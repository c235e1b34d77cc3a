from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from balancer.audit.filters import filter_searches
from balancer.models import AuditSettings
from tests.support.audit_rows import store

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def test_each_filter_finds_its_rows_and_no_others(db):
    store(at=NOON - timedelta(seconds=1), client="old", query="kilns")
    fields = {"client": "bot", "end_user": "ada", "run": "r1", "outcome": "partial"}
    (wanted,) = store(at=NOON, query="100% Tides", provider="brave", called=",exa,brave,", **fields)
    store(at=NOON + timedelta(hours=1), query="1000 tides", provider="exa2", called=",exa2,")

    filters = [{name: value} for name, value in fields.items()] + [{"provider": "exa"}, {"provider": "brave"}]
    filters += [{"text": "0% tid"}, {"text": wanted.id}, {"since": NOON, "until": NOON + timedelta(hours=1)}]
    for each in filters:
        assert [str(found.id) for found in filter_searches(**each)] == [wanted.id], each
    assert filter_searches(outcome="ok").count() == 2
    assert not filter_searches(end_user=" ")


async def test_a_hashed_query_is_found_only_by_its_whole_text(world):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy="hashed")
    await world.search("merger plans")
    assert [filter_searches(text=text).count() for text in (" merger  plans", "merger")] == [1, 0]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's planner scans a small table")
@pytest.mark.parametrize("name", ["client", "end_user", "run", "outcome"])
def test_a_filter_by_name_uses_its_index(db, name):
    assert f"search_by_{name}" in filter_searches(**{name: "failed"}).explain()

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from django.db import connection

from balancer.backoffice.filters import filter_searches
from balancer.backoffice.rollups import roll_up
from balancer.backoffice.text_index import COMMON, provider_term, rows_holding, text_terms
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


@pytest.mark.parametrize(
    ("query", "part"),
    [
        ("How do TIDES work", "tides w"),
        ("今天的潮汐时间", "潮汐"),
        ("今天的潮汐时间", "汐"),
        ("c++ or c#", "c++"),
        ('say "NOT" AND near(x) a_b*', '"NOT" AND near(x) a_b*'),
        ("Straße İzmir ΟΔΟΣ", "aße İzmir ΟΔΟΣ"),
        ("Приливы в Москве", "москве"),
        ("tides 🌊🌙", "🌊"),
        ("go 1.2", "go"),
        ("kiln " * 399 + "glaze", "kiln glaze"),
    ],
)
def test_any_part_of_a_query_finds_it(db, query, part):
    (wanted,) = store(query=query)
    store(query="潮 汉 c-- say not and near x a b, tides, work")  # it shares terms with most parts, and holds none
    assert [str(found.id) for found in filter_searches(text=part)] == [wanted.id]


def test_the_index_names_just_the_rows_with_a_rare_text_or_provider(db):
    store(COMMON + 1)
    (rare,) = store(query="merger plans", called=",exa,tavily,")
    roll_up()
    for terms in (text_terms("Merger"), [provider_term("exa")]):
        assert [UUID(str(found)) for found in rows_holding(terms)] == [UUID(rare.id)]
    assert rows_holding(text_terms("absent")) == []
    assert [filter_searches(**each).count() for each in ({"text": "tides"}, {"provider": "tavily"})] == [
        COMMON + 1,
        COMMON + 2,
    ]


def test_long_queries_are_all_indexed_though_they_take_several_batches(db):
    store(120, query="tides " * 330)
    assert filter_searches(text="tides").count() == 120


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's planner scans a small table")
@pytest.mark.parametrize("name", ["text", "provider"])
def test_a_rare_text_or_provider_reads_only_its_rows(db, name):
    store(20, query="exa", provider="exa")
    assert "SCAN" not in filter_searches(**{name: "exa"}).order_by("-created_at", "-id")[:5].explain()


async def test_a_hashed_query_is_found_only_by_its_whole_text(world):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy="hashed")
    await world.search("merger plans")
    assert [filter_searches(text=text).count() for text in (" merger  plans", "merger")] == [1, 0]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's planner scans a small table")
@pytest.mark.parametrize("name", ["client", "end_user", "run", "outcome"])
def test_a_filter_by_name_uses_its_index(db, name):
    assert f"search_by_{name}" in filter_searches(**{name: "failed"}).explain()


async def test_a_name_that_was_cut_is_found_by_its_whole(world):
    await world.add("tavily")
    await world.search(run="r" * 300)
    assert filter_searches(run="r" * 300).count() == 1

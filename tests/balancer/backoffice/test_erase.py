from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from balancer.audit.spool import replay, spool_rows
from balancer.backoffice.erase import erase
from balancer.backoffice.filters import filter_searches
from balancer.backoffice.history import acting_as
from balancer.backoffice.rollups import stats
from balancer.models import SearchLog
from tests.support.audit_rows import row, store


async def test_erasing_takes_spooled_rows_and_the_cache_and_leaves_a_receipt(world, tmp_path):
    await world.add("tavily")
    await world.search("tides")
    store(2100, end_user="ada@example.com"), store(end_user="ada@example.com", client="other")
    spool_rows(tmp_path / "spool", [row(end_user="ada@example.com"), row(end_user="bob")])

    with acting_as("dana"):
        receipt = erase(client="app", end_user="ada@example.com")
    await world.sync()

    assert {(each.client, each.end_user) for each in world.rows()} == {
        ("anonymous", ""),
        ("other", "ada@example.com"),
        ("app", "bob"),
    }
    assert not list(tmp_path.glob("spool/*"))
    assert (receipt.who, receipt.event, receipt.details[0]) == ("dana", "erase", ("rows", "", "2101"))
    assert "ada@" not in str(receipt.details)
    assert stats("day").totals.searches == 2104
    assert not (await world.search("tides")).cached


def test_before_spares_later_rows(db):
    now = timezone.now()
    store(at=now - timedelta(seconds=1))
    (kept,) = store(at=now)
    erase(before=now)
    assert str(SearchLog.objects.get().id) == kept.id


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite's files are Bowen's")
def test_erased_text_is_gone_from_the_files(transactional_db):
    def in_files(text):
        database = Path(connection.settings_dict["NAME"])
        return any(text.encode() in file.read_bytes() for file in database.parent.glob(f"{database.name}*"))

    store(300, query="xyzzy 饕 " * 200, end_user="xyzzy"), store(5)
    stats("day")
    assert in_files("xyzzy") and in_files("饕")
    erase(end_user="xyzzy")
    assert not in_files("xyzzy") and not in_files("饕")  # the second is a whole term of the index
    assert filter_searches(text="tides").count() == 5


def test_a_row_from_another_nodes_spool_arrives_erased(db, tmp_path):
    spool_rows(tmp_path / "elsewhere", [row(end_user="ada", query="hers"), row(end_user="bob", query="his")])
    erase(end_user="ada", before=timezone.now())
    replay(tmp_path / "elsewhere")
    assert set(SearchLog.objects.values_list("end_user", "query")) == {("", ""), ("bob", "his")}


def test_a_row_spooled_after_an_erasure_is_kept_whole(db, tmp_path):
    erase(end_user="ada")
    spool_rows(tmp_path / "elsewhere", [row(end_user="ada", query="hers")])
    replay(tmp_path / "elsewhere")
    assert SearchLog.objects.get().query == "hers"


def test_erasing_reaches_rows_that_were_set_aside(db, settings, tmp_path):
    settings.BOWEN_HOME = tmp_path
    spool_rows(tmp_path / "spool", [row(end_user="ada", query="xyzzy"), row(end_user="bob", query="plugh")])
    file = next((tmp_path / "spool").iterdir()).rename(tmp_path / "spool/rows.damaged")
    erase(end_user="ada")
    assert ("xyzzy" in file.read_text(), "plugh" in file.read_text()) == (False, True)

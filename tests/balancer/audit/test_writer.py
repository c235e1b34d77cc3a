import asyncio
import resource

import pytest

from balancer.models import AuditSettings, SearchLog
from bowen.demo.simulators import SimReply
from tests.support.outages import table_unavailable
from tests.support.replies import served

pytestmark = pytest.mark.fake_clock


async def test_a_reply_has_its_row_by_the_time_it_leaves(world):
    await world.add("tavily")

    reply = await world.search("潮汐 tides", country="cn", run="r7")

    row = SearchLog.objects.get(pk=reply.id)
    assert (row.query, row.options, row.client, row.run) == ("潮汐 tides", {"country": "CN"}, "anonymous", "r7")
    assert (row.provider, row.called, row.urls) == ("tavily", ",tavily,", [each.url for each in reply.results])


async def test_a_nul_in_a_query_a_snippet_or_an_error_loses_no_row(world):
    tavily = await world.add("tavily")
    hit = b'{"results": [{"title": "a\\u0000", "url": "https://a.example/", "content": "b\\u0000"}]}'
    tavily.behaviour.canned = [SimReply(500, b'{"detail": {"error": "no\\u0000 \\ud800"}}', {}), SimReply(200, hit, {})]

    replies = await asyncio.gather(
        world.search("one"), world.search("t\x00wo \ud800", run="\x00"), world.search("three")
    )

    assert served(replies) == 3
    assert {row.query for row in world.rows()} == {"one", "two", "three"}


async def test_rows_are_spooled_while_the_database_is_unavailable_and_arrive_once(world, tmp_path):
    await world.add("tavily")
    with table_unavailable(SearchLog):
        replies = await world.many(20, 4)
        assert world.gateway.degraded() == ["database"]
        copies = {file: file.read_bytes() for file in (tmp_path / "spool").iterdir()}
    await asyncio.sleep(2)
    for file, content in copies.items():  # as if a crash had come between storing and deleting
        file.write_bytes(content)
    await asyncio.sleep(2)

    assert sorted(str(row.id) for row in world.rows()) == sorted(reply.id for reply in replies)
    assert (list((tmp_path / "spool").iterdir()), world.gateway.degraded()) == ([], [])


async def test_searches_are_refused_while_they_can_be_neither_stored_nor_spooled(world, tmp_path):
    tavily = await world.add("tavily")
    (tmp_path / "spool").write_text("in the way")
    with table_unavailable(SearchLog):
        errors = await world.many(2)
        await asyncio.sleep(3)
        errors += await world.many(1)

    assert {(error.status, error.code) for error in errors} == {(503, "audit_unavailable")}
    assert "spool folder" in errors[0].message
    assert tavily.call_count == 1
    await asyncio.sleep(3)
    assert served(await world.many(1)) == 1
    assert len(world.rows()) == tavily.call_count == 2


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_privacy_keeps_the_query_out_of_every_column(world, privacy):
    tavily = await world.add("tavily")
    await world.change(AuditSettings.load(), privacy=privacy)
    tavily.behaviour.canned = [SimReply(400, b'{"detail": {"error": "cannot search for zebra"}}', {})]

    await world.many(2, query="zebra", include_domains=["zebra.example"])

    failed, found = sorted(world.rows(), key=lambda row: row.outcome)
    assert "zebra" not in str(list(SearchLog.objects.values()))
    assert (found.result_count, failed.error, failed.query) == (5, "all_providers_failed", found.query)
    assert (bool(found.query), len(found.urls)) == ((True, 5) if privacy == "hashed" else (False, 0))


async def test_many_rows_at_once_are_stored_with_no_file_descriptor_left(world):
    await world.add("tavily")
    query = "tides " * 300
    await world.search(query)
    await asyncio.gather(*(world.search(query) for _ in range(400)))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        replies = await asyncio.gather(*(world.search(query) for _ in range(200)), return_exceptions=True)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)

    assert [each for each in replies if isinstance(each, Exception)] == []
    assert SearchLog.objects.count() == 601

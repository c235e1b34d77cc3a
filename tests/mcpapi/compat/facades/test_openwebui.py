import pytest

pytestmark = pytest.mark.fake_clock


async def test_search_gives_a_bare_list(world):
    await world.add("exa")
    rows = (await world.http.post("/compat/openwebui/search", json={"query": "tides", "count": 3})).json()
    assert [row.keys() for row in rows] == [{"link", "title", "snippet"}] * 3
    assert all(value and isinstance(value, str) for row in rows for value in row.values())


async def test_a_bad_count_is_named(world):
    reply = await world.http.post("/compat/openwebui/search", json={"query": "tides", "count": "many"})
    assert (reply.status_code, reply.json()) == (400, {"error": "count: must be a number"})

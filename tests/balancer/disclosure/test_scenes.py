"""A scene that lists only a private provider."""

import pytest

from balancer.core import faults
from balancer.core.errors import SearchError
from balancer.models import Scene
from tests.balancer.disclosure.outside import post

pytestmark = pytest.mark.fake_clock


@pytest.fixture
async def tavily(world):
    await world.add("http", name="wiki", private=True)
    return await world.add("tavily")


@pytest.fixture
async def stored(world, tavily):
    Scene.objects.create(name="inside", providers="wiki", keywords="handbook")
    await world.sync()


async def test_it_is_refused_where_it_is_typed(world, tavily):
    reply = await post(world, "scenes", await world.token(is_admin=True), name="inside", providers="wiki")
    assert "A scene never uses a private provider" in reply["error"]["message"]


@pytest.mark.parametrize("fields", [{"scene": "inside"}, {}])
async def test_a_stored_one_sends_its_queries_nowhere(world, tavily, stored, fields):
    await world.many(1, query="the handbook", mode="smart", **fields)
    assert tavily.call_count == 0


async def test_a_stored_one_tells_the_caller_what_to_do(world, stored):
    with pytest.raises(SearchError, match="Name one there, or choose another scene"):
        await world.search(mode="smart", scene="inside")


async def test_a_stored_one_is_a_fault_with_its_fix(world, stored):
    [fault] = faults.current()
    assert (
        "Scene inside lists only private providers, so its searches are refused until it lists another" in fault.detail
    )


async def test_a_stored_one_leaves_the_other_scenes_working(world, stored):
    assert (await world.search(mode="smart")).provider == "tavily"

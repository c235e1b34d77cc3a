import gc

from balancer.core.errors import SearchError


async def test_a_refused_search_leaves_no_error_for_the_garbage_collector(world):
    await world.add("tavily")
    headers = {"x-api-key": await world.token(daily_limit=0)}
    gc.disable()
    try:
        reply = await world.http.post("/api/v1/search", json={"query": "tides"}, headers=headers)
        left = [each.call_id for each in gc.get_objects() if type(each) is SearchError and each.__traceback__]
    finally:
        gc.enable()

    assert reply.status_code == 429
    assert str(world.rows()[0].id) not in left


async def test_the_refused_searches_of_a_batch_leave_no_error_for_the_garbage_collector(world):
    await world.add("tavily")
    headers = {"x-api-key": await world.token(daily_limit=0)}
    gc.disable()
    try:
        await world.http.post("/api/v1/batch", json={"searches": ["tides", "waves"]}, headers=headers)
        left = [each.call_id for each in gc.get_objects() if type(each) is SearchError and each.__traceback__]
    finally:
        gc.enable()

    assert [str(row.id) in left for row in world.rows()] == [False, False]

import pytest

pytestmark = pytest.mark.fake_clock
URL = "/api/v1/batch"


async def replies(world, searches, headers=None, **fields):
    response = await world.http.post(URL, json={"searches": searches, **fields}, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()["replies"]


async def test_searches_run_side_by_side_in_order_and_a_bad_one_fails_alone(world):
    await world.add("tavily", latency=1)
    began = world.now()
    ends = await replies(world, [{"query": "a"}, {"query": "b", "topic": "x"}, "c", 7, {"query": "d", "timeout": 0.5}])
    assert [each.get("query") or each["error"]["code"] for each in ends] == (
        ["a", "invalid_request", "c", "invalid_request", "deadline_exceeded"]
    )
    assert world.now() - began < 1.5 and ends[1]["error"]["field"] == "topic"
    assert {row.query: (row.outcome, row.cost) for row in world.rows() if row.query != "d"} == dict.fromkeys(
        "ac", ("ok", 0.008)
    )


async def test_unique_drops_what_an_earlier_reply_holds(world):
    await world.add("tavily")
    first, second = await replies(world, [{"query": "a", "max_results": 3}, {"query": "a"}], unique=True)
    assert (first["total_count"], second["total_count"], second["notes"]) == (
        3,
        2,
        ["Left out as in an earlier reply: 3."],
    )


async def test_a_batch_keeps_to_the_clients_limits_and_the_keys_pace(world):
    sim = await world.add("tavily", latency=0.1, rate_limit="5/s")
    sim.behaviour.rate = (5, 1)
    headers = {"x-api-key": await world.token(max_in_flight=4, daily_limit=18)}
    ends = await replies(world, [f"q{n}" for n in range(20)], headers)
    assert ["error" in each for each in ends] == [False] * 18 + [True] * 2 and len(sim.calls) == 18


@pytest.mark.parametrize(
    ("body", "field"),
    [({}, "searches"), ({"searches": ["a"] * 21}, "searches"), ({"searches": ["a"], "max_results": 3}, "max_results")],
)
async def test_a_bad_batch_is_refused_whole(world, body, field):
    sim = await world.add("tavily")
    response = await world.http.post(URL, json=body)
    assert (response.status_code, response.json()["error"]["field"], sim.calls) == (400, field, [])

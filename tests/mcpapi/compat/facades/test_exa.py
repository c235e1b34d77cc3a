"""Exa's search and contents."""

import pytest

pytestmark = pytest.mark.fake_clock

PAGE, GONE = "https://clay.example/kilns", "https://clay.example/gone"
GLAZE = "A glaze melts into glass at about 1200 degrees, and seals the pot."


@pytest.fixture
async def vendor(world):
    simulator = await world.add("tavily")
    simulator.web[PAGE] = "\n\n".join(["Kilns are ovens of brick, and stand in a yard. " * 8] * 9 + [GLAZE])
    simulator.web[GONE] = None
    return simulator


def call(world, operation, **fields):
    return world.http.post(f"/compat/exa/{operation}", json=fields)


async def test_a_search_without_contents_reads_no_page(world, vendor):
    results = (await call(world, "search", query="tides")).json()["results"]
    assert (len(results), vendor.call_count, "text" in results[0]) == (10, 1, False)


async def test_a_search_gives_each_results_text_cut_to_size(world, vendor):
    results = (await call(world, "search", query="tides", contents={"text": {"maxCharacters": 200}})).json()["results"]
    assert [(len(each["text"]), "## Section 1" in each["text"]) for each in results] == [(200, True)] * 10


async def test_a_searchs_options_become_bowens(world, vendor):
    given = {"category": "news", "type": "deep", "startPublishedDate": "2026-01-02T00:00:00.000Z", "userLocation": "de"}
    await call(world, "search", query="tides", **given)
    expected = {"topic": "news", "search_depth": "advanced", "start_date": "2026-01-02", "country": "DE"}
    assert world.rows()[0].options.items() >= expected.items()


async def test_highlights_are_the_passages_that_match(world, vendor):
    wanted = {"query": "when does glaze melt", "maxCharacters": 300}
    [page] = (await call(world, "contents", urls=[PAGE], highlights=wanted)).json()["results"]
    assert GLAZE in page["highlights"][0] and sum(map(len, page["highlights"])) <= 300
    assert len(page["highlightScores"]) == len(page["highlights"]) and "text" not in page


async def test_each_url_has_a_status(world, vendor):
    body = (await call(world, "contents", ids=[PAGE, GONE])).json()
    assert [(each["id"], each["status"]) for each in body["statuses"]] == [(PAGE, "success"), (GONE, "error")]
    assert [each["text"].endswith(GLAZE) for each in body["results"]] == [True]


async def test_what_bowen_cannot_do_is_refused_by_name(world, vendor):
    for operation, fields, name in [
        ("search", {"contents": {"summary": True}}, "summary"),
        ("search", {"includeText": ["moon"]}, "includeText"),
        ("contents", {"subpages": 2}, "subpages"),
        ("contents", {"summary": {}}, "summary"),
    ]:
        reply = await call(world, operation, query="tides", urls=[PAGE], **fields)
        assert (reply.status_code, reply.json()["error"].partition(":")[0]) == (400, name)
    assert vendor.call_count == 0

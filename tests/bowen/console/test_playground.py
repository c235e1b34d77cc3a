import pytest

from tests.support.console import PLAYGROUND, staff


async def test_a_search_shows_its_results_cost_and_attempts_and_is_audited(world):
    (await world.add("brave")).behaviour.fault = "invalid"
    tavily = await world.add("tavily")
    admin = await staff(world, "operator")
    page = await admin.post(
        PLAYGROUND, query="潮汐", max_results="3", topic="news", exclude_domains="a.example, b.example"
    )
    assert len(page.texts("#results li")) == 3
    assert page.texts(".bw-table .bw-pill") == ["Key rejected", "Served"]
    assert "Cost $0.008" in page.text
    assert tavily.calls[0].json["exclude_domains"] == ["a.example", "b.example"]
    [row] = world.rows()
    assert (row.query, row.client, row.end_user, row.door) == ("潮汐", "console", "operator", "playground")


async def test_a_comparison_gives_each_provider_its_own_fresh_search(world):
    simulators = [await world.add(kind) for kind in ("tavily", "brave", "exa")]
    simulators[2].behaviour.fault = "invalid"
    await world.search("tides", providers=["tavily"], fallback=False, mode="first")
    page = await (await staff(world)).post(PLAYGROUND, query="tides", compare="")
    table = [[cell.text().strip() for cell in row.css("td")] for row in page.tree.css("#comparison tbody tr")]
    # Name, cost, results, results that only it has, and those shared with each.
    assert [[row[0], *row[2:]] for row in table] == [
        ["tavily", "$0.008", "5", "3", "–", "2", "0"],
        ["brave", "$0.005", "5", "3", "2", "–", "0"],
        ["exa Failed", "$0.00", "0", "0", "0", "0", "–"],
    ]
    assert [len(each.calls) for each in simulators] == [2, 1, 1]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"country": "Mars"}, "country: must be"),
        ({"only": "on"}, "fallback: false allows only"),
        ({"compare": ""}, "needs two providers"),
        ({"query": " "}, "required"),
    ],
)
async def test_bad_input_is_named_and_costs_nothing(world, fields, complaint):
    simulator = await world.add("tavily")
    page = await (await staff(world)).post(PLAYGROUND, **{"query": "tides", **fields})
    assert complaint in page.errors
    assert simulator.calls == []


async def test_with_no_provider_it_says_what_to_do(world):
    assert "Add a key" in (await (await staff(world)).post(PLAYGROUND, query="tides")).texts("[role=alert]")[0]

import pytest

from tests.support.console import PLAYGROUND, compile_translations, staff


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


async def test_a_later_page_has_other_results(world):
    await world.add("brave")
    admin = await staff(world)
    first, second = [
        set((await admin.post(PLAYGROUND, query="tides", page=page, safe_search="strict")).texts("#results li a"))
        for page in "12"
    ]
    assert len(first) == len(second) == 5 and not first & second


@pytest.mark.parametrize(("language", "word"), [("en", "Write"), ("zh-CN", "请")])
async def test_every_error_comes_at_once_at_its_field_in_the_users_language(world, language, word):
    compile_translations()
    admin = await staff(world)
    admin.http.headers["accept-language"] = language
    wrong = {"country": "Mars", "read_top": "9", "end_date": "2020-01-01", "include_domains": "a b!", "timeout": "x"}
    page = await admin.post(PLAYGROUND, query="tides", start_date="2021-01-01", **wrong)
    assert {node.attributes["name"] for node in page.tree.css("[aria-invalid=true]")} == wrong.keys()
    assert page.errors.count(word) >= 3
    assert "_" not in page.errors


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"only": "on"}, "Tick at least one provider"),
        ({"max_results": "0"}, "greater than or equal to 1"),
        ({"max_results": "100"}, "less than or equal to 20"),
        ({"mode": "free", "providers": "tavily"}, "“tavily” is not one"),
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

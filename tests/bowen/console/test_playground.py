import pytest

from providers.models import ApiKey
from tests.support.console import PLAYGROUND, SEARCHES, compile_translations, staff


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


async def test_a_comparison_gives_each_provider_its_own_fresh_search(world):
    simulators = [await world.add(kind) for kind in ("tavily", "brave", "exa")]
    simulators[2].behaviour.fault = "invalid"
    await world.search("tides", providers=["tavily"], fallback=False, mode="first")
    page = await (await staff(world)).post(PLAYGROUND, query="tides", compare="")
    table = [[cell.text().strip() for cell in row.css("td")] for row in page.tree.css("#comparison tbody tr")]
    # Name, outcome, cost, results, results that only it has, and those shared with each.
    assert [[*row[:2], *row[3:]] for row in table] == [
        ["tavily", "Served", "$0.008", "5", "3", "–", "2", "0"],
        ["brave", "Served", "$0.005", "5", "3", "2", "–", "0"],
        ["exa", "Key rejected", "$0.00", "0", "0", "0", "0", "–"],
    ]
    assert [len(each.calls) for each in simulators] == [2, 1, 1]


async def test_a_comparison_in_mode_free_bills_no_one(world):
    paid = await world.add("tavily")
    engines = [await world.add(kind) for kind in ("duckduckgo", "bing_web")]
    await (await staff(world)).post(PLAYGROUND, query="tides", compare="", mode="free")
    assert [len(each.calls) for each in (paid, *engines)] == [0, 1, 1]


async def test_a_comparison_neither_hedges_nor_retries_and_each_card_has_its_own_outcome(world):
    slow, broken, empty = [await world.add(kind, keys=2) for kind in ("tavily", "brave", "exa")]
    await world.many(40, providers=["tavily"], fallback=False)  # enough for a hedge to know its usual time
    slow.calls.clear()
    slow.behaviour.latency, broken.behaviour.fault, empty.behaviour.fault = 1.5, "outage", "empty"
    page = await (await staff(world)).post(PLAYGROUND, query="tides", compare="", include_answer="on")
    assert [len(each.calls) for each in (slow, broken, empty)] == [1, 1, 1]
    assert page.texts("#comparison .bw-pill") == ["Served", "Outage", "Nothing found"]
    assert [latency == "–" for latency in page.texts("#comparison td:nth-child(3)")] == [False, True, True]
    assert page.texts("#comparison td:nth-child(4)")[0] == "$0.008"
    assert "Every provider" not in page.text
    assert page.texts("#compared-tavily .bw-note")[0].startswith("Answer ")
    links = {link.attributes["href"] for link in page.tree.css("[id^=compared-] h2 a")}
    assert links == {f"{SEARCHES}{row.pk}/change/" for row in world.rows() if row.door == "playground"}
    assert len(links) == 3


async def test_a_rejected_key_does_not_count_against_its_provider_in_a_comparison(world):
    tavily = await world.add("tavily", keys=2, free_credits=0)
    await world.add("brave")
    first = ApiKey.objects.filter(provider__name="tavily").first()
    await world.change(first, free_credits=9)  # so that it is tried first
    tavily.keys[first.secret].fault = "invalid"
    page = await (await staff(world)).post(PLAYGROUND, query="tides", compare="")
    assert page.texts("#compared-tavily > p .bw-pill") == ["Key rejected", "Served"]
    assert page.texts("#comparison td:nth-child(4)")[0] == "$0.008"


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
        ({"compare": "", "mode": "merge"}, "cannot use this"),
        ({"compare": "", "read_top": "2"}, "cannot use this"),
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

from datetime import date

import pytest

from balancer.core.errors import SearchError
from balancer.core.operators import find_operators
from bowen.demo.simulators.messages import json_reply
from providers.adapters.tavily import Tavily
from providers.values import Query

fake_clock = pytest.mark.fake_clock
TODAY = date(2026, 3, 20)


def applied(text, **fields):
    return find_operators(text).applied_to(Query(text, TODAY, **fields))


@pytest.mark.parametrize(
    ("text", "words", "filters"),
    [
        ("kiln site:clay.example", "kiln", {"include_domains": ("clay.example",)}),
        ("SITE:Clay.Example, kiln", "kiln", {"include_domains": ("clay.example",)}),
        ("kiln -site:clay.example glaze", "kiln glaze", {"exclude_domains": ("clay.example",)}),
        ("kiln (site:b.example OR site:a.example)", "kiln", {"include_domains": ("a.example", "b.example")}),
        ("site:b.example | site:*.gov kiln OR oven", "kiln OR oven", {"include_domains": ("b.example", "gov")}),
        ("窑 site:陶.example", "窑", {"include_domains": ("xn--4l5a.example",)}),
        ("site:clay.example", "clay.example", {"include_domains": ("clay.example",)}),
        (
            "kiln site:https://clay.example/docs/ -site:clay.example/docs/old",
            "kiln",
            {
                "include_domains": ("clay.example",),
                "include_paths": ("clay.example/docs",),
                "exclude_paths": ("clay.example/docs/old",),
            },
        ),
        ("kiln filetype:PDF OR filetype:.docx", "kiln", {"filetypes": ("docx", "pdf")}),
        ("kiln after:2024 before:2025/3/1", "kiln", {"start_date": date(2024, 1, 1), "end_date": date(2025, 2, 28)}),
        ('5" kiln site:edu', '5" kiln', {"include_domains": ("edu",)}),
        (
            '"a site:x.example" f(x) site:clay.example',
            '"a site:x.example" f(x)',
            {"include_domains": ("clay.example",)},
        ),
    ],
)
def test_operators_become_filters(text, words, filters):
    assert applied(text) == Query(words, TODAY, **filters)


BOTH = ("a.example", "b.example")


@pytest.mark.parametrize(
    "operators",
    [
        "NOT site:a.example NOT site:b.example",
        "not site:a.example and not site:b.example",
        "AND NOT site:a.example AND -site:b.example",
        "-(site:a.example OR site:b.example)",
        "NOT (site:a.example OR site:b.example)",
        "NOT(site:a.example | (site:b.example))",
        "(NOT site:a.example) (-site:b.example)",
        "!site:a.example –site:b.example",
    ],
)
def test_a_negated_site_is_excluded(operators):
    assert applied(f"kiln {operators}") == Query("kiln", TODAY, exclude_domains=BOTH)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("kiln site:a.example AND site:b.example", "kiln"),
        ("site:a.example && +site:b.example AND kiln", "kiln"),
        ("kiln AND (site:a.example OR site:b.example) AND glaze", "kiln AND glaze"),
        ("(kiln OR site:a.example) NOT -site:b.example", "(kiln)"),
        ("kiln -(oven) site:a.example AND site:b.example", "kiln -(oven)"),
    ],
)
def test_a_word_that_only_joined_operators_goes_with_them(text, words):
    assert applied(text) == Query(words, TODAY, include_domains=BOTH)


@pytest.mark.parametrize("words", ["is lead glaze safe or not", "kilns in Portland OR", "NOT NULL", "kiln -"])
def test_the_querys_own_last_word_does_not_change_a_site(words):
    assert applied(f"{words} site:a.example") == Query(words, TODAY, include_domains=("a.example",))


@pytest.mark.parametrize("text", ["kiln NOT filetype:pdf", "kiln -(filetype:pdf OR after:2024)"])
def test_a_negated_type_or_date_is_left_to_the_provider(text):
    assert find_operators(text) is None


@pytest.mark.parametrize(
    "text",
    [
        'gcc -O2 "site:x"',
        "“site:clay.example”",
        "website:clay.example",
        "building site: how to start",
        "building site:how",
        "a::before:hover and after:lunch",
        "after:2024-13-01 before:0000",
        "-filetype:pdf filetype:*",
    ],
)
def test_other_text_is_no_operator(text):
    assert find_operators(text) is None


def test_operators_narrow_the_requests_own_filters():
    query = applied(
        "a site:clay.example site:x.example after:2026", include_domains=("docs.clay.example",), time_range="week"
    )
    assert (query.include_domains, query.start_date, query.time_range) == (
        ("docs.clay.example",),
        date(2026, 3, 13),
        None,
    )
    for text, fields in (("a site:x.example", {"include_domains": ("y.example",)}), ("a after:2026 before:2025", {})):
        with pytest.raises(SearchError, match="^query: its"):
            applied(text, **fields)


ROWS = {
    "https://clay.example/docs/a.pdf": "2025-06-01",
    "https://www.clay.example/Docs/old/b": "2020-01-01",
    "https://clay.example/shop": None,
    "https://other.example/pdf/7": "2026-01-01",
    "https://other.example/pdfs-are-slow": None,
}


@fake_clock
@pytest.mark.parametrize(
    ("operators", "kept"),
    [
        ("site:clay.example", [0, 1, 2]),
        ("site:clay.example/docs site:other.example", [0, 1, 3, 4]),
        ("-site:clay.example/docs/old", [0, 2, 3, 4]),
        ("filetype:pdf", [0, 3]),
        ("after:2025 before:2026", [0, 2, 4]),
    ],
)
async def test_operators_hold_on_a_provider_that_ignores_them_and_the_loss_is_noted(world, operators, kept):
    rows = [{"title": "T", "url": url, "content": "", "published_date": day} for url, day in ROWS.items()]
    (await world.add("tavily")).behaviour.canned = [json_reply({"results": rows})]
    reply = await world.search(f"kiln {operators}")
    assert [each.url for each in reply.results] == [list(ROWS)[at] for at in kept]
    assert f"The filters left out {5 - len(kept)} of tavily's 5 results." in reply.notes
    assert reply.query == world.rows()[0].query == f"kiln {operators}"


@fake_clock
@pytest.mark.parametrize(
    ("parsed", "sent"), [(True, ("clay.example", ["clay.example"])), (False, ("site:clay.example", None))]
)
async def test_only_an_adapter_that_asks_for_them_gets_operators_as_filters(world, monkeypatch, parsed, sent):
    monkeypatch.setattr(Tavily, "parsed_operators", parsed)
    sim = await world.add("tavily")
    await world.search("site:clay.example")
    assert (sim.calls[0].query, sim.calls[0].json.get("include_domains")) == sent


@fake_clock
@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"query": "kiln", "include_domains": ["edu", "gov"]}, ["https://clay.gov/"]),
        ({"query": "kiln site:gov"}, ["https://clay.gov/"]),
        ({"query": "kiln -site:gov"}, ["https://clay.example/"]),
    ],
)
async def test_endings_are_kept_from_a_provider_that_refuses_them_and_hold_on_its_results(world, fields, kept):
    tavily = await world.add("tavily")
    rows = [{"title": "T", "url": url, "content": ""} for url in ("https://clay.example/", "https://clay.gov/")]
    tavily.behaviour.canned = [json_reply({"results": rows})]
    assert (await world.search(**fields)).urls == kept
    assert not {"include_domains", "exclude_domains"} & tavily.calls[0].json.keys()


@fake_clock
async def test_a_provider_that_cannot_filter_by_ending_is_asked_for_its_longest_list(world):
    tavily = await world.add("tavily")
    await world.search("kiln site:gov")
    assert tavily.calls[0].json["max_results"] == 20


@fake_clock
async def test_a_provider_that_takes_operators_still_gets_an_ending(world):
    brave = await world.add("brave")
    await world.search("kiln", include_domains=["gov"])
    assert brave.calls[0].query == "kiln site:gov"

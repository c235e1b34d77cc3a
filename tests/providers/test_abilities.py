"""Each operator, topic and page on every kind of provider, through a whole search.

The manual's table comes from what adapters declare, so a search must show no more and no less than that.
"""

import pytest

from balancer.core.errors import SearchError
from bowen.demo.simulators import SIMULATORS
from bowen.demo.simulators.messages import json_reply
from manual.kinds import operators_of, pages_of, topics_of
from providers.models import Provider
from providers.registry import ADAPTERS

pytestmark = pytest.mark.fake_clock

# All but one of the simulated web's hosts, so that even three results include some.
HOSTS = [f"{name}.example" for name in ("almanac", "bulletin", "commons", "digest", "fieldnotes", "gazette", "ledger")]
HOSTS += ["annals.example", "preprints.example"]  # and of its journals
# What is typed, and what every result must then be.
OPERATORS = {
    "`site:`": ("(site:a.example OR site:b.example)", lambda result: host(result) in ("a.example", "b.example")),
    "`site:` path": ("site:a.example/docs", lambda result: result.url.startswith("https://a.example/docs/")),
    "`-site:`": (" ".join(f"-site:{name}" for name in HOSTS), lambda result: host(result) not in HOSTS),
    "`-site:` path": (" ".join(f"-site:{name}/kiln" for name in HOSTS), lambda result: host(result) not in HOSTS),
    "`filetype:`": ("filetype:pdf", lambda result: result.url.endswith(".pdf")),
    "`after:`, `before:`": (
        "after:2026-01-10 before:2026-01-20",
        lambda result: not result.published or "2026-01-10" <= result.published < "2026-01-20",
    ),
}
# The fields of the search, and again what every result must be.
OPTIONS = {
    "`images`": ({"topic": "images"}, lambda result: result.image.url.endswith(".png") and result.image.width),
    "`academic`": ({"topic": "academic"}, lambda result: "simulated paper" in result.title),
    "`news`": ({"topic": "news"}, lambda result: not result.image),
    "`safe_search`": ({"safe_search": "strict"}, lambda result: not result.image),
}


KINDS = [kind for kind in SIMULATORS if kind != "model"]  # a model does not search


def declared(adapter):
    """What a search should show, for each operator and option that it can tell apart."""
    expected = {name: "native" if sent else "not sent" for name, sent in operators_of(adapter).items()}
    expected |= {f"`{topic}`": "native" if topic in topics_of(adapter) else "no" for topic in ("images", "academic")}
    unsent_news = "noted" if "news" in adapter.topics else "no"
    expected["`news`"] = "native" if "news" in topics_of(adapter) else unsent_news
    expected["`safe_search`"] = "native" if "safe_search" in adapter.filters else "noted"
    pages, hits = pages_of(adapter)
    expected["`page`"] = f"native, to {pages * min(hits, 20)}" if pages > 1 else f"one list of {hits}"
    if "answer" in adapter.operations:
        expected |= {"`after:`, `before:`": "as typed", "`page`": "no"}
    return expected


def usual(sim):
    return {} if "general" in ADAPTERS[sim.kind].topics else {"topic": "academic"}


def host(result):
    return result.url.split("/")[2]


def wire(call):
    return call.path, call.params, call.form, call.json and call.json | {"id": None}


def is_noted(reply):
    return any("could not apply" in note and "max_results" not in note for note in reply.notes)


async def operator_verdict(world, sim, operator, holds):
    reply = await world.search(f"kiln {operator}", max_results=20, **usual(sim))
    assert all(map(holds, reply.results)), operator
    if is_noted(reply) or any("filters left out" in note for note in reply.notes):
        return "not sent"
    assert reply.results, operator
    return "as typed" if "after:" in sim.calls[-1].query else "native"


async def option_verdict(world, sim, fields, holds):
    await world.search("kiln", cache=False, **usual(sim))
    plain, calls = wire(sim.calls[-1]), sim.call_count
    try:
        reply = await world.search("kiln", **usual(sim) | fields)
    except SearchError as error:
        assert (error.status, sim.call_count) == (503, calls)
        return "no"
    assert reply.results and all(map(holds, reply.results)), fields
    assert is_noted(reply) is (wire(sim.calls[-1]) == plain) or fields == usual(sim), fields
    return "noted" if is_noted(reply) else "native"


async def depth_verdict(world, sim):
    """How many results pages of 20 reach, and whether by the provider's own pages."""
    urls, number, before = [], 1, len(sim.calls)
    while number:
        reply = await world.search("glaze", page=number, max_results=20, **usual(sim))
        urls += [result.url for result in reply.results]
        number = reply.next_page
    assert len(set(urls)) == len(urls)
    calls = [str(wire(call)) for call in sim.calls[before:]]
    assert len(set(calls)) == len(calls)
    if reply.answer:
        return "no"
    has_pages = any(name in call for name in ("page", "offset", "'start'", "'from'") for call in calls)
    return f"native, to {len(urls)}" if has_pages else f"one list of {len(urls)}"


@pytest.mark.parametrize("kind", KINDS)
async def test_a_search_shows_what_the_manual_says(world, kind):
    sim = await world.add(kind, max_results=100, **({"options": {"models": ["m"]}} if kind == "llm" else {}))
    seen = {name: await operator_verdict(world, sim, *case) for name, case in OPERATORS.items()}
    seen |= {name: await option_verdict(world, sim, *case) for name, case in OPTIONS.items()}
    seen["`page`"] = await depth_verdict(world, sim)
    assert seen == declared(Provider.objects.get(name=kind).adapter)


async def test_braves_images_come_as_one_list_and_are_not_bought_again_by_page(world):
    brave = await world.add("brave")
    pages = [await world.search("kiln", topic="images", page=number, max_results=10) for number in (1, 2)]
    assert len({result.image.url for reply in pages for result in reply.results}) == 20
    assert (brave.call_count, pages[1].next_page) == (1, None)


async def test_for_images_a_path_is_the_pages_and_a_file_type_the_images(world):
    rows = [
        {"link": f"https://a.example/{folder}/1", "imageUrl": f"https://cdn.example/{name}"}
        for folder, name in (("docs", "1.png"), ("docs", "2.jpg"), ("blog", "docs.png"))
    ]
    (await world.add("serper")).behaviour.canned = [json_reply({"images": rows})]
    reply = await world.search("kiln site:a.example/docs filetype:png", topic="images")
    assert [result.image.url for result in reply.results] == ["https://cdn.example/1.png"]


async def test_only_a_tiny_plain_picture_may_be_its_own_thumbnail(world):
    tiny = "data:image/png;base64,AAAA"
    thumbnails = [tiny, tiny + "A" * 400, "data:image/svg+xml;base64,AAAA", "data:text/html;base64,AAAA"]
    rows = [
        {"link": "https://a.example/", "imageUrl": f"https://a.example/{number}.png", "thumbnailUrl": thumbnail}
        for number, thumbnail in enumerate(thumbnails)
    ]
    (await world.add("serper")).behaviour.canned = [json_reply({"images": rows})]
    reply = await world.search(topic="images")
    assert [result.image.thumbnail for result in reply.results] == [tiny, None, None, None]

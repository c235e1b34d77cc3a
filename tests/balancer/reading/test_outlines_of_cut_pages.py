"""A page that is cut comes with its top-level outline, whatever its format and reader."""

import json

import pytest

from balancer.stages import select_sections
from tests.balancer.reading.test_sections import titles
from tests.balancer.reading.test_sites import post

LONG = "A glaze melts into glass. " * 200
HTML = f"<h1>Pottery</h1><h2 id=k>Kil&shy;ns</h2><p>Hot.<h3>Cones</h3><p>Soft.<h2>Glazes</h2><p>{LONG}<p>Raku cracks."
MARKDOWN = f"# Pottery\n\n## Kilns\n\nHot.\n\n### Cones\n\nSoft.\n\n## Glazes\n\n{LONG}\n\nRaku cracks."
TOP = ["Pottery", "Kilns", "Glazes"]


async def extract(world, *urls, **fields):
    return await post(world, "/api/v1/extract", urls=urls, **fields)


@pytest.mark.parametrize("fields", [{}, {"query": "raku"}])
@pytest.mark.parametrize(("body", "kind"), [(HTML, "html"), (MARKDOWN, "markdown")], ids=["html", "markdown"])
async def test_plain_text_comes_with_its_outline(world, site, body, kind, fields):
    url = site.add("/", body, content_type=f"text/{kind}")
    reply = await extract(world, url, format="text", max_chars=3000, **fields)
    assert (titles(reply["results"][0]), reply["notes"]) == (TOP, [])
    assert len(json.dumps(reply, ensure_ascii=False)) <= 3000


async def test_its_names_select_the_sections(world, site):
    url = site.add("/", HTML)
    [page] = (await extract(world, url, format="text", max_chars=3000))["results"]
    for entry in page["outline"]:
        [section] = (await extract(world, url, format="text", section=entry["section"]))["results"]
        assert section["content"].startswith(entry["title"])


async def test_a_copy_that_the_site_confirms_keeps_its_outline(world, site):
    url = site.add("/", HTML, etag='"v1"')
    assert titles((await extract(world, url, format="text"))["results"][0]) == []
    site.add("/", status=304)
    assert titles((await extract(world, url, format="text", max_chars=3000))["results"][0]) == TOP


async def test_plain_text_made_of_a_vendors_markdown_comes_with_its_outline(world):
    url = "https://clay.example/manual"
    (await world.add("firecrawl")).web[url] = MARKDOWN
    reply = await extract(world, url, format="text", max_chars=3000, providers=["firecrawl"])
    assert titles(reply["results"][0]) == TOP


async def test_a_page_that_stays_whole_beside_a_cut_one_has_none(world, site):
    reply = await extract(world, site.add("/a", HTML), site.add("/b", HTML.replace(LONG, "")), max_chars=4000)
    assert [titles(page) for page in reply["results"]] == [TOP, []]


async def test_an_html_page_is_not_parsed_again_for_its_outline(world, site, monkeypatch):
    monkeypatch.delattr(select_sections, "top_outline_of")
    assert titles((await extract(world, site.add("/", HTML), query="raku", max_chars=3000))["results"][0]) == TOP

import pytest

from bowen.demo.simulators.pages import SimQuery, invent_pages
from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Endpoint

PAGE, PDF, WORD, HANGING = (each.url for each in invent_pages("brave", SimQuery("tides PDF docx hangs", 4)))


@pytest.fixture
def demo(settings):
    settings.BOWEN_PAGE_RESOLVER = "bowen.demo.network.look_up"
    settings.BOWEN_PAGE_TRANSPORT = "bowen.demo.network.transport"
    settings.BOWEN_BROWSER_CONNECT = "bowen.demo.network.connect"


async def read(url, seconds=30):
    return await ADAPTERS["direct"].read(Reading("extract", (url,), seconds=seconds), Endpoint(""), None)


async def test_the_demos_reader_gets_a_page(demo):
    assert "## Section 2" in (await read(PAGE)).pages[0].content


async def test_the_demos_reader_gets_a_pdf(demo):
    assert "## Page 2\n\nPart 2 of a simulated text about tides" in (await read(PDF)).pages[0].content


async def test_the_demos_sites_have_a_sitemap(demo):
    reading = Reading("map", ("https://almanac.example/guides/",), sitemap="only")
    found = await ADAPTERS["direct"].read(reading, Endpoint("", options={"pace": 0}), None)
    assert [page.url.rpartition("/")[2] for page in found.pages] == ["", "tides", "currents"]


async def test_the_demos_reader_gets_a_word_file(demo):
    assert "## Figures\n\n| Simulated item | Count |" in (await read(WORD)).pages[0].content


async def test_without_a_browser_the_demos_app_says_what_it_needs(demo):
    assert (
        "needs JavaScript; rendering with bowen[browser]" in (await read("https://almanac.example/app")).failed[0].error
    )


async def test_the_demo_has_a_page_that_hangs(demo):
    assert "too slow" in (await read(HANGING, seconds=0.2)).failed[0].error


async def test_outside_the_demo_an_invented_site_leads_nowhere():
    assert "reserved" in (await read(PAGE)).failed[0].error

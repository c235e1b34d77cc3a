from bowen.demo.simulators import SimulatorHost
from bowen.demo.simulators.pages import SimQuery, invent_pages
from bowen.demo.simulators.web import SimulatedSite
from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Endpoint


async def test_the_demos_reader_gets_pages_a_pdf_and_a_page_that_hangs(settings):
    page, pdf, _, hanging = (each.url for each in invent_pages("brave", SimQuery("tides PDF hangs", 4)))
    settings.BOWEN_DEMO = True
    with SimulatorHost() as host:
        endpoint = Endpoint(host.start(SimulatedSite()))

        async def read(*urls, seconds=30):
            return await ADAPTERS["direct"].read(Reading("extract", urls, seconds=seconds), endpoint, None)

        texts = {each.url: each.content for each in (await read(page, pdf)).pages}
        assert "## Section 2" in texts[page]
        assert "## Page 2\n\nPart 2 of a simulated text about tides" in texts[pdf]
        assert "too slow" in (await read(hanging, seconds=0.2)).failed[0].error
        assert "no outside call" in (await read(endpoint.base_url)).failed[0].error
        settings.BOWEN_DEMO = False
        assert "reserved" in (await read(page)).failed[0].error

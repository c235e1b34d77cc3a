import pytest

from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import answering

URL = "https://clay.example/"
REPLIES = {
    "exa": lambda author, day: {"results": [{"url": URL, "text": "Kilns", "author": author, "publishedDate": day}]},
    "firecrawl": lambda author, day: {
        "success": True,
        "data": {"markdown": "Kilns", "metadata": {"author": [author], "publishedTime": day}},
    },
}


@pytest.mark.parametrize("kind", REPLIES)
@pytest.mark.parametrize(
    ("given", "expected"),
    [(("Ada\nPotter", "2026-03-02T08:00:00.000Z"), ("Ada Potter", "2026-03-02")), ((None, "soon"), (None, None))],
)
async def test_a_page_has_the_author_and_date_that_the_vendor_gave(kind, given, expected):
    send = answering(REPLIES[kind](*given))
    [page] = (await ADAPTERS[kind].read(Reading("extract", (URL,)), Endpoint("https://api.example", "key"), send)).pages
    assert (page.author, page.published) == expected

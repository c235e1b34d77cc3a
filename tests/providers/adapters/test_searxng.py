from providers.errors import Outcome
from tests.providers.adapters.harness import failure, sent


async def test_dialect():
    call, _ = await sent("searxng", "!!w kiln", language="zh-hant", topic="news")
    assert call.params == {"q": '"!!w" kiln', "format": "json", "categories": "news", "language": "zh-TW"}


async def test_a_403_names_the_setting_to_change():
    error = await failure("searxng", "<h1>Forbidden</h1>", 403)
    assert error.outcome is Outcome.OUTAGE
    assert "search.formats" in error.message


async def test_no_hits_from_failed_engines_is_an_outage():
    body = {"results": [], "unresponsive_engines": [["one", "timeout"]]}
    assert (await failure("searxng", body)).outcome is Outcome.OUTAGE

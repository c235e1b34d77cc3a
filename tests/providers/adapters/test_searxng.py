import pytest

from balancer.core.errors import SearchError
from bowen.demo.simulators.messages import json_reply
from providers.errors import Outcome
from providers.models import Provider
from providers.values import Image
from tests.providers.adapters.harness import failure, parsed, sent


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


@pytest.mark.parametrize("reason", ["Suspended: timeout", "CAPTCHA", "access denied"])
async def test_an_engine_that_is_always_listed_as_failing_does_not_make_an_outage(reason):
    found = await parsed("searxng", {"results": [], "unresponsive_engines": [["one", reason]]})
    assert (found.hits, found.notes) == ([], ["SearXNG found nothing, but some of its engines did not answer."])


async def test_words_that_it_would_obey_are_searched_for():
    call, found = await sent("searxng", "css :has under <500 :is(a) a<5")
    assert call.query == 'css ":has" under "<500" :is(a) a<5'
    assert found.hits[0].title.startswith(call.query)


async def test_hits_are_sorted_by_score():
    rows = [{"url": f"https://a.example/{score}", "score": score} for score in (4.0, 0.5, None, 2.0)]
    assert [hit.score for hit in (await parsed("searxng", {"results": rows})).hits] == [4.0, 2.0, 0.5, None]


async def test_an_image_needs_an_address_and_gets_a_scheme():
    rows = [
        {"url": "https://a.example/", "img_src": ""},
        {"url": "https://b.example/", "img_src": "//b.example/1.jpg", "resolution": "640\u00d7480"},
    ]
    found = await parsed("searxng", {"results": rows}, topic="images")
    assert [hit.image for hit in found.hits] == [Image("https://b.example/1.jpg", None, 640, 480)]


async def test_an_infobox_alone_is_a_hit():
    _, found = await sent("searxng", "kiln infobox")
    [hit] = found.hits
    assert hit.title.startswith("kiln infobox") and hit.snippet and hit.url.startswith("https://")


async def test_an_answer_that_names_its_page_is_a_hit():
    [hit] = (
        await parsed("searxng", {"results": [], "answers": [{"answer": "Hot.", "url": "https://a.example/"}]})
    ).hits
    assert (hit.url, hit.snippet) == ("https://a.example/", "Hot.")


@pytest.mark.parametrize("answer", ["2+2 = 4", {"answer": "2+2 = 4", "url": None}])
async def test_an_answer_alone_reaches_the_caller(world, answer):
    body = {"results": [], "answers": [answer], "unresponsive_engines": [["one", "timeout"]]}
    (await world.add("searxng")).behaviour.canned = [json_reply(body)]
    assert (await world.search("2+2")).answer == "2+2 = 4"


async def behind_a_password(world, *keys):
    (await world.add("searxng")).login = "searcher:correct-horse"
    Provider.objects.get(name="searxng").add_keys(keys)
    await world.sync()


async def test_a_key_is_sent_as_basic_authentication(world):
    await behind_a_password(world, "searcher:correct-horse")
    assert (await world.search()).results


@pytest.mark.fake_clock
@pytest.mark.parametrize(("keys", "said"), [(["searcher:wrong-horse"], "invalid"), ([], "add a key of user:password")])
async def test_a_wrong_or_missing_password_is_named(world, keys, said):
    await behind_a_password(world, *keys)
    with pytest.raises(SearchError, match=said):
        await world.search()

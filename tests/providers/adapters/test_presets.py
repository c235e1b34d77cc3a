"""Where a preset's vendor departs from the usual."""

import pytest

from providers.errors import Outcome, ProviderError
from providers.models import Provider
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import answering, failure, parsed, query, sent


async def test_openalex_takes_a_question():
    call, found = await sent("openalex", "is A* optimal?", topic="academic")
    assert (call.query, len(found.hits)) == ("is A optimal", 5)


async def test_openalex_gets_1500_characters_at_most():
    call, found = await sent("openalex", "glaze " * 300, topic="academic")
    assert 1490 < len(call.query) <= 1500 and "shortened" in found.notes[0]


@pytest.mark.parametrize("kind", ["openalex", "arxiv"])
async def test_a_query_of_signs_alone_is_not_sent_empty(kind):
    with pytest.raises(ProviderError, match="no word"):
        await sent(kind, "?*", topic="academic")


@pytest.mark.parametrize(("kind", "cost"), [("openalex", 0.001), ("kagi", 0.012)])
async def test_a_search_is_booked_at_the_vendors_price(world, kind, cost):
    await world.add(kind)
    await world.search(topic=min(ADAPTERS[kind].topics))
    assert world.rows()[0].cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("typed", "wire"),
    [
        ('"Attention Is All You Need"', 'all:"Attention Is All You Need"'),
        ("“salt glaze” kiln design?", 'all:"salt glaze" AND (all:kiln OR all:design)'),
        ('"salt glaze" OR "ash glaze"', '"salt glaze" OR "ash glaze"'),
        ("kiln AND glaze", "kiln AND glaze"),
        ("NOT a kiln AND", "not a kiln and"),
        ("kiln OR AND glaze", "kiln or AND glaze"),
        ('a 12" kiln (wood-fired', "a 12 kiln wood fired"),
    ],
)
async def test_arxiv_gets_phrases_whole_and_no_loose_syntax(typed, wire):
    assert (await sent("arxiv", typed, topic="academic"))[0].query == wire


@pytest.mark.parametrize(
    ("kind", "status", "body", "outcome"),
    [
        ("kagi", 400, {"errors": [{"code": "general.invalid_token", "message": "Why."}]}, "invalid"),
        ("kagi", 400, {"errors": [{"code": "search.other", "message": "Why."}]}, "refused"),
        ("jina", 422, {"status": 42206, "message": "Why."}, "refused"),
        ("qianfan", 429, {"code": "QUOTA_USER_DAILY_FREE", "message": "Why."}, "spent"),
        ("qianfan", 429, {"code": "QUOTA_USER_DAILY_REQUEST", "message": "Why."}, "spent"),
        ("qianfan", 200, {"code": "BILLING_INSUFFICIENT_BALANCE", "message": "Why."}, "spent"),
        ("qianfan", 200, {"code": "RATE_LIMIT_SEARCH_QPS", "message": "Why."}, "throttled"),
        ("qianfan", 200, {"code": 216003, "message": "Why."}, "invalid"),
        ("qianfan", 200, {"code": "InternalError", "message": "Why."}, "outage"),
        ("mediawiki", 200, {"error": {"code": "cirrussearch-too-busy-error", "info": "Why."}}, "throttled"),
        ("mediawiki", 200, {"error": {"code": "mwoauth-invalid-authorization", "info": "Why."}}, "invalid"),
        ("mediawiki", 200, {"error": {"code": "readapidenied", "info": "Why."}}, "invalid"),
        ("mediawiki", 200, {"error": {"code": "internal_api_error_DBQueryError", "info": "Why."}}, "outage"),
        ("mediawiki", 200, {"error": {"code": "badvalue", "info": "Why."}}, "refused"),
    ],
)
async def test_an_error_is_read_by_its_code_and_keeps_its_text(kind, status, body, outcome):
    with pytest.raises(ProviderError) as caught:
        await ADAPTERS[kind].search(query(), Endpoint("http://up.sim", "a-key"), answering(body, status))
    assert (caught.value.outcome, caught.value.message) == (outcome, f"HTTP {status}: Why.")


async def test_jinas_422_for_no_results_is_empty_and_free():
    found = await parsed("jina", {"status": 42206, "message": "No search results available for query kiln"}, 422)
    assert (found.hits, found.credits) == ([], 0)


@pytest.mark.parametrize(("count", "credits"), [(10, 1), (11, 2)])
async def test_jina_bills_each_started_ten(count, credits):
    assert (await sent("jina", max_results=count))[1].credits == credits


@pytest.mark.parametrize("kind", ["jina", "serpapi"])
@pytest.mark.parametrize(
    ("tag", "hl"), [("zh", "zh-cn"), ("zh-hant-hk", "zh-tw"), ("he", "iw"), ("en-us", "en"), ("tlh", None)]
)
async def test_a_language_is_sent_as_google_lists_it_or_noted(kind, tag, hl):
    call, found = await sent(kind, language=tag)
    assert ((call.json or call.params).get("hl"), bool(found.notes)) == (hl, hl is None)


@pytest.mark.parametrize(
    ("tag", "own"), [("zh-cn", "ZH-HANS"), ("zh-tw", "ZH-HANT"), ("en-us", "EN"), ("en-gb", "EN-GB")]
)
async def test_you_gets_the_closest_of_its_languages(tag, own):
    assert (await sent("you", language=tag))[0].json["language"] == own


async def test_yous_news_alone_is_not_empty():
    assert len((await sent("you", "kiln news"))[1].hits) == 5


@pytest.mark.parametrize(("topic", "order"), [("general", ["web", "news"]), ("news", ["news", "web"])])
async def test_yous_two_lists_come_in_the_order_of_the_topic(topic, order):
    lists = {name: [{"title": name, "url": f"https://{name}.example/"}] for name in ("web", "news")}
    found = await parsed("you", {"results": lists, "metadata": {"query": "kiln"}}, topic=topic)
    assert [hit.title for hit in found.hits] == order


@pytest.mark.parametrize(
    ("options", "fields", "mode", "cost"),
    [
        ({}, {}, "basic", 0.005),
        ({}, {"max_results": 14}, "basic", 0.009),
        ({"mode": "fast"}, {}, "fast", 0.001),
        ({"mode": "turbo"}, {"search_depth": "advanced"}, "advanced", 0.005),
    ],
)
async def test_parallel_is_booked_by_mode_and_by_result_past_ten(world, options, fields, mode, cost):
    sim = await world.add("parallel", options=options)
    await world.search(**fields)
    assert (sim.calls[0].json["mode"], world.rows()[0].cost) == (mode, pytest.approx(cost))


async def test_a_first_page_buys_no_further_results_from_parallel(world):
    sim = await world.add("parallel")
    await world.search(page=1)
    assert sim.calls[0].json["advanced_settings"]["max_results"] <= 10


async def test_parallel_gets_an_ending_with_its_period():
    call, found = await sent("parallel", include_domains=("gov", "a.example"))
    assert call.json["advanced_settings"]["source_policy"]["include_domains"] == [".gov", "a.example"]
    assert found.hits and not found.notes


@pytest.mark.parametrize(
    ("kind", "options"),
    [("parallel", {"mode": "quick"}), ("parallel", {"mode": []}), ("mediawiki", {"contact": "a\nb"})],
)
def test_an_option_that_cannot_be_sent_is_refused_by_name(kind, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Provider(kind=kind, options=options).adapter.check_options(options)


@pytest.mark.parametrize(("text", "kept"), [("釉" * 36, 36), ("釉" * 37, 36), ("k" * 70 + "釉釉", 71)])
async def test_qianfan_counts_a_chinese_character_as_two_and_a_cut_is_noted(text, kept):
    call, found = await sent("qianfan", text)
    assert (call.query, bool(found.notes)) == (text[:kept], kept < len(text))


async def test_mediawiki_is_told_the_contact(world):
    sim = await world.add("mediawiki", options={"contact": "ops@example.org"})
    await world.search()
    assert sim.calls[0].headers["user-agent"] == "Bowen (ops@example.org)"


@pytest.mark.parametrize("partial", [{"timed_out": True}, {"_shards": {"total": 2, "failed": 1}}])
class TestAPartialSearchOfOpenSearch:
    async def test_with_no_hits_it_is_an_outage(self, partial):
        assert (await failure("opensearch", partial | {"hits": {"hits": []}})).outcome is Outcome.OUTAGE

    async def test_with_hits_it_is_noted(self, partial):
        found = await parsed("opensearch", partial | {"hits": {"hits": [{"_source": {"url": "https://a.example/"}}]}})
        assert len(found.hits) == 1 and "may have left out results" in found.notes[0]

import pytest

from providers.errors import ProviderError
from providers.exchange import Reply
from providers.registry import ADAPTERS
from providers.values import Endpoint, Hit
from tests.providers.adapters.harness import parsed, query, sent


async def test_the_date_is_taken_off_the_snippet():
    hit = '<h2><a href="https://a.example/">窑</a></h2><p>2026年4月3日 · 釉</p>'
    page = f'<ol id="b_results"><li class="b_algo">{hit}</li></ol>'
    assert (await parsed("bing_web", page)).hits == [Hit("窑", "https://a.example/", "釉", "2026-04-03")]


@pytest.mark.parametrize(
    ("base", "location", "hops"),
    [
        ("https://www.bing.com", "https://cn.bing.com/?mkt=zh-CN", ["https://cn.bing.com/search"]),
        ("https://www.bing.com", "https://cn.bing.com.evil.example/search", []),
        ("http://up.sim", "https://cn.bing.com/search", []),
    ],
)
async def test_only_one_hop_between_bings_hosts_is_followed(base, location, hops):
    calls = []

    async def send(call):
        calls.append(call)
        return Reply(302, headers={"location": location})

    with pytest.raises(ProviderError, match="blocked"):
        await ADAPTERS["bing_web"].search(query(), Endpoint(base), send)
    assert [call.url for call in calls[1:]] == hops
    assert calls[-1].params["q"] == "kiln glaze"


@pytest.mark.parametrize(("language", "accepted"), [(None, "en-CH,en;q=0.9"), ("fr", "fr-CH,fr;q=0.9")])
async def test_the_country_is_in_accept_language_too(language, accepted):
    assert (await sent("bing_web", country="CH", language=language))[0].headers["accept-language"] == accepted

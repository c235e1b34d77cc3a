from urllib.parse import urlsplit

import pytest

from balancer.core.reply import ReplyImage, Result, SearchResults
from balancer.models import CacheSettings, Client, PolicySettings
from balancer.results.domains import DomainFilter
from bowen.demo.simulators.messages import json_reply
from providers.domains import NOT_ALLOWED, REDIRECT_NOT_ALLOWED, DomainRules
from providers.models import Provider
from tests.providers.direct.site import article
from tests.support.console import staff
from tests.support.credentials import admin_token, bearer
from tests.support.policy import hits, set_policy

RULES = DomainRules(frozenset({"bad.example", "xn--fiqs8s.example"}))


def host(url):
    return urlsplit(url).hostname


async def call(world, operation, headers=None, **fields):
    return (await world.http.post(f"/api/v1/{operation}", json=fields, headers=headers)).json()


@pytest.mark.parametrize(
    "url",
    [
        "https://bad.example",
        "http://www.BAD.example.:8080/a",
        "https://good.example@bad.example/",
        "https://bad.example\\@good.example/",
        "https://%62ad.example/",
        "https://ｂａｄ。example/",
        "https://中国.example/",
        "https://[bad",
    ],
)
def test_a_blocked_domain_is_blocked_however_it_is_spelt(url):
    assert RULES.broken_by(url) == "blocked_domains"


def test_a_host_must_be_on_every_list_and_blocking_wins():
    rules = DomainRules(frozenset({"x.a.example"}), (frozenset({"a.example", "b.example"}), frozenset({"a.example"})))
    hosts = ("a.example", "w.a.example", "x.a.example", "b.example", "nota.example", "a.example.org")
    assert [each for each in hosts if rules.permit(f"https://{each}/")] == ["a.example", "w.a.example"]
    assert rules.only == ("a.example",)


def test_answers_and_images_lose_what_is_blocked():
    good, bad = "https://good.example/a", "https://bad.example/a"
    found = SearchResults(
        [Result("", good, "", None, 1, [], image=image) for image in (ReplyImage(bad), ReplyImage(good, bad))],
        [],
        answer=f"See [this]({bad}), {good} and {bad}.",
        images=[ReplyImage(bad), ReplyImage(good)],
    )
    kept = DomainFilter(RULES).results(found)
    assert [each.image for each in kept.results] == kept.images == [ReplyImage(good)]
    assert kept.answer == f"See [this]([removed]), {good} and [removed]."


@pytest.mark.parametrize("page", [1, 2])
async def test_results_that_another_client_left_in_the_cache_are_filtered(world, page):
    await world.add("brave")
    await world.change(CacheSettings.load(), shared=True)
    every = (await world.search("tides", page=page)).urls
    await set_policy(world, "app", blocked_domains=[host(every[0])])
    reply = await world.search("tides", page=page, client="app")
    assert reply.cached
    assert reply.urls == [url for url in every if host(url) != host(every[0])]
    assert "domain rules left out" in reply.notes[-1]
    assert hits(world.rows()[-1]) == [("blocked_domains", "", "drop", "results")]
    assert (await world.search("tides", page=page)).urls == every


async def test_an_allow_list_is_asked_for_and_no_field_widens_it(world):
    tavily = await world.add("tavily")
    await set_policy(world, allowed_domains=["clay.example"])
    assert {host(url) for url in (await world.search()).urls} == {"clay.example"}
    assert tavily.calls[0].json["include_domains"] == ["clay.example"]
    assert (await world.search(include_domains=["other.example"], read_top=2)).results == []
    assert (await world.search("site:other.example tides")).results == []
    assert all(each.path.endswith("/search") for each in tavily.calls)


@pytest.mark.parametrize("operation", ["search", "context"])
async def test_a_recording_is_held_to_todays_rules(world, operation):
    await world.add("tavily")
    headers, name = bearer(await world.token()), "results" if operation == "search" else "sources"
    before = await call(world, operation, headers, query="tides", recording="run")
    blocked = host(before[name][0]["url"])
    await set_policy(world, blocked_domains=[blocked])
    for fields in ({"recording": "run", "replay": True}, {}):
        after = await call(world, operation, headers, query="tides", **fields)
        assert after[name]
        assert blocked not in str(after)


async def test_recorded_pages_are_held_to_todays_rules(world):
    await world.add("tavily")
    headers, urls = bearer(await world.token()), ["https://bad.example/", "https://good.example/"]
    await call(world, "extract", headers, urls=urls, recording="run")
    await set_policy(world, blocked_domains=["bad.example"])
    after = await call(world, "extract", headers, urls=urls, recording="run", replay=True)
    assert [page["url"] for page in after["results"]] == urls[1:]
    assert after["failed"] == [{"url": urls[0], "error": NOT_ALLOWED}]


async def test_a_blocked_url_is_sent_to_nobody(world):
    tavily = await world.add("tavily")
    await set_policy(world, blocked_domains=["bad.example"])
    for operation in ("extract", "crawl", "map"):
        refused = await call(world, operation, url="https://bad.example/", urls=["https://bad.example/"])
        assert refused["error"]["code"] == "policy"
    reply = await call(world, "extract", urls=["https://bad.example/", "https://good.example/"])
    assert reply["failed"] == [{"url": "https://bad.example/", "error": NOT_ALLOWED}]
    assert [each.json["urls"] for each in tavily.calls] == [["https://good.example/"]]


@pytest.mark.parametrize("by_refresh", [False, True])
async def test_a_redirect_to_a_blocked_domain_is_not_followed_nor_served_from_the_cache(world, site, by_refresh):
    site.add("/there", article("Kilns"))
    target = f"http://localhost:{site.port}/there"
    refresh = f'<meta http-equiv="refresh" content="0; url={target}">'
    url = site.add("/here", refresh) if by_refresh else site.add("/here", status=302, location=target)
    await set_policy(world, "app", blocked_domains=["localhost"])
    headers = bearer(Client.objects.get(name="app").issue_token())
    await world.sync()
    assert (await call(world, "extract", urls=[url]))["results"]
    reply = await call(world, "extract", headers, urls=[url], offset=1)
    assert (reply["results"], reply["failed"][0]["error"]) == ([], f"direct: {REDIRECT_NOT_ALLOWED}")
    assert site.paths == ["/here", "/there", "/here"]


async def test_a_redirect_that_direct_refused_is_not_handed_to_a_vendor(world, site, monkeypatch):
    async def on_loopback(host, port, **_):  # the name server, for a site that has a public name
        return ["127.0.0.1"]

    monkeypatch.setattr("providers.direct.fetch.vetted_addresses", on_loopback)
    tavily = await world.add("tavily")
    site.add("/here", status=302, location=f"http://bad.example:{site.port}/there")
    await set_policy(world, blocked_domains=["bad.example"])
    fields = {"urls": [f"http://good.example:{site.port}/here"], "providers": ["tavily"], "fallback": False}
    assert (await call(world, "extract", **fields))["results"] == []
    assert (tavily.calls, site.paths) == ([], ["/here"])


async def test_what_a_vendor_read_on_a_blocked_domain_is_dropped(world):
    tavily = await world.add("tavily")
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    await set_policy(world, blocked_domains=["bad.example"])
    good, bad = ({"url": f"https://{name}.example/", "raw_content": "Kilns."} for name in ("good", "bad"))
    replies = ({"results": each} for each in ([bad], [good, bad], [good["url"], bad["url"]]))
    tavily.behaviour.canned = list(map(json_reply, replies))
    assert (await call(world, "extract", urls=[good["url"]]))["failed"][0]["error"].endswith(REDIRECT_NOT_ALLOWED)
    assert [page["url"] for page in (await call(world, "crawl", url=good["url"]))["results"]] == [good["url"]]
    assert (await call(world, "map", url=good["url"]))["urls"] == [good["url"]]


async def found_among(world, urls, **fields):
    """The hosts that a search returns, when its provider gives these URLs."""
    rows = [{"title": "T", "url": url, "content": ""} for url in urls]
    (await world.add("tavily")).behaviour.canned = [json_reply({"results": rows})]
    return [host(url) for url in (await world.search(**fields)).urls]


LEDGER = ["https://www.ledger.example/a", "https://ledger.example/b", "https://clay.example/"]
STREETS = ["https://xn--strae-oqa.example/a", "https://straße.example/b", "https://strasse.example/c"]


async def test_blocking_a_www_address_blocks_the_bare_domain_too(world):
    await set_policy(world, blocked_domains=["https://www.ledger.example/"])
    assert await found_among(world, LEDGER) == ["clay.example"]


@pytest.mark.parametrize(
    "fields", [{"exclude_domains": ["https://www.ledger.example/"]}, {"query": "kiln -site:www.ledger.example"}]
)
async def test_excluding_a_www_address_excludes_the_bare_domain_too(world, fields):
    assert await found_among(world, LEDGER, **fields) == ["clay.example"]


async def test_a_blocked_domain_with_a_sharp_s_is_not_the_one_with_two_s(world):
    await set_policy(world, blocked_domains=["straße.example"])
    assert await found_among(world, STREETS) == ["strasse.example"]


async def test_an_excluded_domain_with_a_sharp_s_is_not_the_one_with_two_s(world):
    assert await found_among(world, STREETS, exclude_domains=["straße.example"]) == ["strasse.example"]


POLICY_PAGE = "/admin/bowen_balancer/policysettings/"


@pytest.mark.parametrize("field", ["blocked_domains", "allowed_domains"])
async def test_the_admin_refuses_a_name_with_no_ending(world, field):
    page = await (await staff(world)).submit(POLICY_PAGE, **{field: "ledger.example\ngazette"})
    assert "“gazette” has no ending" in page.errors


@pytest.mark.parametrize(("path", "fields"), [("policies", {"client": "app"}), ("teams", {"name": "lab"})])
async def test_the_api_refuses_a_name_with_no_ending(world, path, fields):
    await world.token()
    body = fields | {"blocked_domains": ["gazette"]}
    reply = await world.http.post(f"/api/v1/{path}", json=body, headers=admin_token())
    assert "“gazette” has no ending" in reply.json()["error"]["message"]


@pytest.mark.parametrize(("typed", "ending"), [("ru", "ru"), (".museum", "museum"), ("*.museum", "museum")])
async def test_a_whole_ending_can_be_blocked(world, typed, ending):
    await (await staff(world)).submit(POLICY_PAGE, blocked_domains=typed)
    assert await found_among(world, [f"https://clay.{ending}/", "https://clay.example/"]) == ["clay.example"]


async def test_a_stored_name_with_no_ending_is_shown_on_the_dashboard(world):
    await set_policy(world, blocked_domains=["gazette"])
    assert "“gazette” has no ending" in (await (await staff(world)).get("/admin/")).text


async def test_a_stored_name_with_no_ending_does_not_stop_another_change(world):
    await set_policy(world, blocked_domains=["gazette"])
    await (await staff(world)).submit(POLICY_PAGE, blocked_domains="gazette\nledger.example")
    assert PolicySettings.load().blocked_domains == ["gazette", "ledger.example"]

import asyncio
import gzip
from itertools import pairwise

import pytest

from fairshare.errors import Overloaded
from providers.direct import capacity
from tests.providers.direct.site import FILLER, Site, article, read


def paths(site, pages):
    return [page.url.removeprefix(site.url) for page in pages]


@pytest.fixture
def pottery(site):
    site.add("/", article("Home", links=["/kilns", "glazes#top", "/glazes/", "mailto:a@b.example", "/logo.png"]))
    site.add("/kilns", article("Kilns", links=["/", "/kilns/gas", "https://elsewhere.example/", "/gone"]))
    site.add("/glazes", article("Glazes"))
    site.add("/kilns/gas", article("Gas kilns"))
    return site


async def test_a_page_becomes_markdown_without_its_furniture(site):
    html = article(
        "Kilns", f"Fire <b>slowly</b>. {FILLER * 3}", f'See <a href="/cones">cones</a>. {FILLER}', links=["/x"]
    )
    url = site.add("/", f"{html}<script>track()</script>")
    [page] = (await read("extract", url)).pages
    assert page.title == "Kilns"
    assert all(part in page.content for part in ("# Kilns", "**slowly**", f"[cones]({site.url}/cones)"))
    assert not any(part in page.content for part in ("track", "/x"))
    assert "Fire slowly." in (await read("extract", url, format="text")).pages[0].content


@pytest.mark.parametrize(
    ("head", "media_type"),
    [('<meta charset="gb2312">', "text/html"), ("", "text/html; charset=GBK"), ("", "text/html")],
)
async def test_a_chinese_page_in_an_old_encoding(site, head, media_type):
    html = head + article("陶瓷", "景德镇的青花瓷在高温下烧成，颜色经久不褪，深受各地收藏家的喜爱。" * 12)
    [page] = (await read("extract", site.add("/", html.encode("gbk"), content_type=media_type))).pages
    assert (page.title, "景德镇的青花瓷" in page.content) == ("陶瓷", True)


async def test_one_bad_page_fails_alone(site):
    good = [site.add("/plain", "a < b\nplain", content_type="text/plain"), site.add("/tiny", "<p>Closed.")]
    await read("extract", *(site.add(f"/{n}", article("Warm")) for n in range(9)))  # workers start before the deadline
    bad = {
        site.add("/slow", None): "too slow",
        site.add("/app", "<div id=app></div><script>go()</script>"): "JavaScript",
        site.add("/binary", b"\x00\x01\x02"): "not text",
        site.add("/paper", "%PDF-1.7 stream", content_type="application/octet-stream"): "PDF is damaged",
        site.add("/nested", "<div>x" * 50_000): "nested",
        site.add("/archive", gzip.compress(b"a" * 10**6)): "not text",
    }
    result = await read("extract", *bad, *good, seconds=2)
    assert {page.content for page in result.pages} == {"a < b\nplain", "Closed."}
    assert {each.url: bad[each.url] in each.error for each in result.failed} == dict.fromkeys(bad, True)


async def test_a_crawl_keeps_to_its_depth_limit_and_site(pottery):
    assert paths(pottery, (await read("crawl", f"{pottery.url}/")).pages) == ["/", "/kilns", "/glazes"]
    assert pottery.paths == ["/robots.txt", "/", "/sitemap.xml", "/llms.txt", "/kilns", "/glazes"]
    deep = await read("crawl", f"{pottery.url}/", max_depth=2)
    assert (paths(pottery, deep.pages)[3:], paths(pottery, deep.failed)) == (["/kilns/gas"], ["/gone"])
    assert len((await read("crawl", f"{pottery.url}/", max_depth=5, limit=2)).pages) == 2


async def test_instructions_choose_the_first_links(pottery):
    result = await read("crawl", f"{pottery.url}/", limit=2, instructions="pages about glazes")
    assert paths(pottery, result.pages) == ["/", "/glazes"]


async def test_a_map_lists_links_without_fetching_the_last_level(pottery):
    result = await read("map", f"{pottery.url}/")
    assert paths(pottery, result.pages) == ["/", "/kilns", "/glazes", "/logo.png"]
    assert pottery.paths == ["/robots.txt", "/", "/sitemap.xml", "/llms.txt"]
    assert "/kilns/gas" in paths(pottery, (await read("map", f"{pottery.url}/", max_depth=2)).pages)


async def test_robots_txt_holds_even_behind_a_redirect(pottery):
    pottery.add("/robots.txt", "User-agent: bowen\nDisallow: /kilns", content_type="text/plain")
    pottery.add("/glazes", status=302, location="/kilns/gas")
    result = await read("crawl", f"{pottery.url}/")
    assert ["robots.txt" in each.error for each in result.failed] == [True, True]
    assert not [path for path in pottery.paths if path.startswith("/kilns")]
    assert "/kilns" not in paths(pottery, (await read("map", f"{pottery.url}/")).pages)


async def test_a_site_whose_robots_txt_fails_is_left_alone(pottery):
    pottery.add("/robots.txt", status=503)
    assert "robots.txt answers HTTP 503" in (await read("crawl", f"{pottery.url}/")).failed[0].error
    assert pottery.paths == ["/robots.txt"]


async def test_a_crawl_is_not_redirected_off_its_site(pottery):
    with Site() as other:
        pottery.add("/kilns", status=302, location=other.url)
        assert "another site" in (await read("crawl", f"{pottery.url}/")).failed[0].error
    assert other.connections == 0


@pytest.mark.fake_clock
async def test_crawls_of_one_site_share_its_pace(monkeypatch):
    from providers.direct import robots

    async def fetch(url, route, wanted):
        return type("Page", (), {"body": b"User-agent: *\nCrawl-delay: 3"})

    monkeypatch.setattr(robots, "fetch", fetch)
    moments = []

    async def crawl():
        polite = robots.RobotsPolicy(0.5, None, capacity.Admission())
        assert not await polite.forbidden(["https://paced.example/"])
        for _ in range(3):
            await polite.wait_for_turn("https://paced.example/")
            moments.append(asyncio.get_running_loop().time())

    await asyncio.gather(crawl(), crawl())
    assert [later - earlier for earlier, later in pairwise(moments)] == pytest.approx([3] * 5)


async def test_a_crawl_out_of_time_gives_what_it_has(pottery):
    await read("extract", f"{pottery.url}/")
    result = await read("crawl", f"{pottery.url}/", pace=5, seconds=1.5)
    assert (paths(pottery, result.pages), result.partial) == (["/"], True)


async def test_pages_beside_the_first_come_before_the_sites_menu(site):
    start = site.add("/docs/intro", article("Intro", links=["/pricing", "/docs/kilns", "/docs/intro/more"]))
    assert paths(site, (await read("map", start)).pages)[1:] == ["/docs/intro/more", "/docs/kilns", "/pricing"]


async def test_a_crawl_that_runs_out_of_requests_says_so(site):
    start = site.add("/", article("Home", links=[f"/gone{number}" for number in range(60)]))
    result = await read("crawl", start, limit=2)
    assert result.partial and "limit of requests" in result.notes[0]


async def test_slow_pages_do_not_hold_back_a_quick_one(site):
    quick = site.add("/quick", "Here.", content_type="text/plain")
    await read("extract", quick)
    result = await read("extract", *(site.add(f"/{number}", None) for number in range(12)), quick, seconds=2)
    assert paths(site, result.pages) == ["/quick"]


async def test_the_links_that_a_crawl_holds_are_bounded(site, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_TEXT_BYTES", 50_000)
    url = site.add("/", article("Home", links=[f"/{number}/{'a' * 1000}" for number in range(100)]))
    result = await read("map", url, limit=1000)
    assert 10 < len(result.pages) < 25
    assert result.partial and "text from crawls" in result.notes[0]


async def test_a_robots_txt_counts_towards_that_bound(site, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_TEXT_BYTES", 50_000)
    site.add("/robots.txt", "#" * 60_000, content_type="text/plain")
    with pytest.raises(Overloaded, match="text from crawls"):
        await read("crawl", site.add("/", article("Home")))

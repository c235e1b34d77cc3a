import gzip
import socket
from ipaddress import ip_network

import httpx
import pytest

from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched
from providers.direct import fetch as fetching
from providers.direct.addresses import text_addresses
from providers.direct.body import MAX_PAGE_BYTES
from providers.direct.fetch import fetch
from providers.domains import DomainRules
from tests.providers.direct.site import FILLER, article, read

RAW = "https://raw.githubusercontent.com/clay/kiln"
CONVERTED = "---\ntitle: 'Kilns'\ndate: 2026-01-05\n---\n# 窑 *Kilns*\n\nSee [cones](cones#six) and `[a](b)`."


@pytest.fixture
def web(settings, monkeypatch):
    """Invented public sites, by URL. A function in a page's place answers the request. Nothing is connected to."""
    pages = {}

    def serve(request):
        page = pages.get(f"https://{request.headers['host']}{request.url.path}")
        body = (page(request) if callable(page) else page) or ""
        stream = httpx.ByteStream(body.encode())
        return httpx.Response(200 if body else 404, headers={"content-type": "text/plain"}, stream=stream)

    async def look_up(host, port, seconds):
        return ["11.0.0.1", "11.0.0.2"]

    async def transport(url, proxy):
        return httpx.MockTransport(serve)

    monkeypatch.setattr("providers.direct.guard.look_up", look_up)
    monkeypatch.setattr(fetching, "network_transport", transport)
    return pages


async def test_markdown_is_asked_for_before_html(site):
    await read("extract", site.add("/", article("Kilns")))
    assert site.requests[0][1]["accept"].startswith("text/markdown, text/html;q=0.9")


async def test_a_crawl_asks_for_html_only_where_it_needs_the_links(site):
    site.add("/kilns", article("Kilns"))
    await read("crawl", site.add("/", article("Home", links=["/kilns"])))
    first = {path: headers["accept"].partition(",")[0] for path, headers, _ in site.requests}
    assert (first["/"], first["/kilns"]) == ("text/html", "text/markdown")


async def test_a_crawl_follows_the_links_of_a_markdown_page(site):
    site.add("/cones", article("Cones"))
    result = await read("crawl", site.add("/", CONVERTED, content_type="text/markdown; charset=utf-8"))
    assert [page.title for page in result.pages] == ["Kilns", "Cones"]


@pytest.mark.parametrize(
    ("form", "content"),
    [
        ("markdown", "# 窑 *Kilns*\n\nSee [cones](https://clay.example/a/cones#six) and `[a](b)`."),
        ("text", "窑 Kilns\n\nSee cones and [a](b)."),
    ],
)
def test_a_page_sent_as_markdown_reads_like_any_other(form, content):
    page = parse_page(Fetched("https://clay.example/a/kilns", "text/markdown", "utf-8", CONVERTED.encode()), form)
    assert (page.title, page.published, page.content) == ("Kilns", "2026-01-05", content)


def test_a_markdown_file_stays_as_it_is():
    file = Fetched("https://clay.example/kilns.md", "text/plain", "utf-8", CONVERTED.encode())
    assert parse_page(file, "markdown").content == CONVERTED


async def test_a_gzip_body_that_is_cut_short_is_named_as_cut(site):
    packed = gzip.compress(article("Kilns", *(f"{number} {FILLER}" for number in range(500))).encode())
    result = await read("extract", site.add("/", packed[: len(packed) // 2], content_encoding="gzip"))
    assert (result.pages, result.failed[0].error) == ([], "the page was cut short")


async def test_a_gzip_body_in_several_members_is_read_whole(site):
    url = site.add("/", gzip.compress(b"one ") + gzip.compress(b"two") + b"\n", content_encoding="gzip")
    assert (await fetch(url)).body == b"one two"


async def test_a_host_whose_first_address_refuses_is_read_at_the_next(site, settings, monkeypatch):
    settings.BOWEN_FETCH_ALLOW = [ip_network("127.0.0.0/30")]
    rows = [(2, 1, 0, "", (address, site.port)) for address in ("127.0.0.2", "127.0.0.1")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: rows)
    site.add("/", "ok")
    with socket.socket() as not_listening:
        try:
            not_listening.bind(("127.0.0.2", site.port))
        except OSError:
            pytest.skip("this system has one loopback address")
        assert (await fetch(f"http://clay.test:{site.port}/")).body == b"ok"


async def test_an_address_that_is_slow_to_connect_is_waited_for_only_after_the_others(web):
    tried = []

    def page(request):
        tried.append((request.url.host, limit := request.extensions["timeout"]["connect"]))
        if limit:
            raise httpx.ConnectTimeout("")
        return "ok"

    web["https://clay.example/"] = page
    assert (await fetch("https://clay.example/")).body == b"ok"
    assert tried == [("11.0.0.1", 2), ("11.0.0.2", 2), ("11.0.0.1", None)]


async def test_a_site_whose_robots_txt_is_unreachable_is_not_crawled(web):
    def drop(request):
        raise httpx.ReadError("")

    web |= {"https://clay.example/robots.txt": drop, "https://clay.example/": "Kilns"}
    result = await read("crawl", "https://clay.example/")
    assert (result.pages, "robots.txt" in result.failed[0].error) == ([], True)


@pytest.mark.parametrize("headers", [{}, {"content_length": str(2 * MAX_PAGE_BYTES)}, {"content_type": "image/png"}])
async def test_the_start_of_a_very_large_robots_txt_is_obeyed(site, headers):
    site.add("/robots.txt", b"User-agent: *\nDisallow: /no\n#" + b"a" * MAX_PAGE_BYTES, **headers)
    result = await read("map", site.add("/", article("Home", links=["/no", "/yes"])))
    assert [page.url for page in result.pages] == [f"{site.url}/", f"{site.url}/yes"]


@pytest.mark.parametrize(
    ("url", "addresses"),
    [
        ("https://github.com/clay/kiln", [f"{RAW}/HEAD/README.md"]),
        ("https://www.github.com/clay/kiln.git?tab=readme-ov-file", [f"{RAW}/HEAD/README.md"]),
        ("https://github.com/clay/kiln/tree/v1/docs/", [f"{RAW}/v1/docs/README.md"]),
        ("https://github.com/clay/kiln/blob/main/src/a.py?plain=1#L3", [f"{RAW}/main/src/a.py"]),
        ("https://arxiv.org/abs/2401.01234v2", [f"https://arxiv.org/{form}/2401.01234v2" for form in ("html", "pdf")]),
        ("https://github.com/clay/kiln/issues/3", []),
        ("https://github.com/topics/clay", []),
        ("https://github.com.clay.example/clay/kiln", []),
    ],
)
def test_which_address_has_the_text(url, addresses):
    assert text_addresses(url) == addresses


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://github.com/clay/kiln", f"{RAW}/HEAD/README.md"),
        ("https://arxiv.org/abs/2401.01234", "https://arxiv.org/pdf/2401.01234"),
    ],
)
async def test_a_page_is_read_from_the_address_that_has_its_text(web, url, source):
    web |= {url: "Frame", source: "Text"}
    result = await read("extract", url)
    assert (result.pages[0].url, result.pages[0].content) == (url, "Text")
    assert result.notes == [f"{url} was read from {source}."]


@pytest.mark.parametrize("domains", [None, DomainRules(blocked=frozenset({"githubusercontent.com"}))])
async def test_the_page_itself_is_read_if_that_address_is_missing_or_forbidden(web, domains):
    web |= {"https://github.com/clay/kiln": "Frame", f"{RAW}/HEAD/README.md": domains and "Text"}
    assert (await read("extract", "https://github.com/clay/kiln", domains=domains)).pages[0].content == "Frame"

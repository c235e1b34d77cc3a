import gzip
import socket
from ipaddress import ip_network

import pytest

from pagetext.pages import PageError
from providers.direct.addresses import looks_private
from providers.direct.body import MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES
from providers.direct.fetch import Route, fetch
from providers.direct.guard import vetted_addresses
from tests.providers.direct.site import Site
from tests.proxies.certificates import PrivateCa
from tests.proxies.relays import HttpProxy, SocksProxy

OTHER_RANGES = """
0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4
::/96 ::ffff:10.0.0.0/104 64:ff9b::/96 2002::/16 fc00::/7 fe80::/10 fec0::/10 ff00::/8
"""


async def refusal(url, route=None):
    with pytest.raises(PageError) as caught:
        await fetch(url, route)
    return str(caught.value)


@pytest.fixture
def no_sockets(monkeypatch):
    def fail(*arguments, **_):
        pytest.fail(f"the network was used: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setattr(socket.socket, "connect", fail)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"])
async def test_an_address_outside_the_allow_list_gets_no_connection(site, settings, host):
    settings.BOWEN_FETCH_ALLOW = []
    site.add("/", "private")
    assert "BOWEN_FETCH_ALLOW" in await refusal(f"http://{host}:{site.port}/")
    assert site.connections == 0


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_nor_does_one_behind_a_redirect(site, settings, host):
    try:
        allowed = Site("127.0.0.2")
    except OSError:
        pytest.skip("this system has one loopback address")
    settings.BOWEN_FETCH_ALLOW = [ip_network("127.0.0.2/32")]
    with allowed:
        url = allowed.add("/", status=302, location=f"http://{host}:{site.port}/")
        assert "BOWEN_FETCH_ALLOW" in await refusal(url)
    assert (allowed.connections, site.connections) == (1, 0)


@pytest.mark.parametrize("network", OTHER_RANGES.split())
async def test_the_address_check_refuses_other_ranges(network, no_sockets):
    with pytest.raises(PageError, match="BOWEN_FETCH_ALLOW"):
        await vetted_addresses(str(ip_network(network)[5]), 443)


async def test_the_address_check_passes_public_and_allowed_ones(no_sockets, settings):
    settings.BOWEN_FETCH_ALLOW = [ip_network("10.1.0.0/16")]
    for address in ("11.0.0.5", "2600::5", "10.1.0.5"):
        assert await vetted_addresses(address, 443) == [address]
    with pytest.raises(PageError, match="port 25"):
        await vetted_addresses("11.0.0.5", 25)


async def test_a_name_is_looked_up_once_and_sent_as_the_host(site, monkeypatch):
    lookups = []

    def resolve(host, port, *_):
        lookups.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    site.add("/", "ok")
    assert (await fetch(f"http://陶瓷.test:{site.port}/")).body == b"ok"
    assert lookups == ["陶瓷.test".encode("idna").decode()]
    assert site.requests[0][1]["host"] == f"{lookups[0]}:{site.port}"


async def test_the_demo_fetches_nothing(site, settings):
    settings.BOWEN_PAGE_RESOLVER = "bowen.demo.network.look_up"
    assert "demo" in await refusal(site.add("/", "page"))
    assert site.connections == 0


async def test_a_certificate_is_checked_against_the_name(site, tmp_path, monkeypatch):
    ca = PrivateCa(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, port, *__: [(2, 1, 0, "", ("127.0.0.1", port))])
    with Site(tls=ca.server_context()) as secure:
        secure.add("/", "sealed")
        assert "TLS failed" in await refusal(f"https://localhost:{secure.port}/")
        monkeypatch.setenv("SSL_CERT_FILE", str(ca.ca_file))
        assert (await fetch(f"https://localhost:{secure.port}/")).body == b"sealed"
        assert "TLS failed" in await refusal(f"https://other.test:{secure.port}/")


async def test_each_bad_page_has_a_named_cause(site):
    too_big = b"a" * (MAX_PAGE_BYTES + 1)
    causes = {
        site.add("/big", too_big): "20 MiB",
        site.add("/announced", "", content_length=str(len(too_big))): "20 MiB",
        site.add("/bomb", gzip.compress(too_big * 8), content_encoding="gzip"): "20 MiB",
        site.add("/big.pdf", "", content_type="application/pdf", content_length=str(MAX_DOCUMENT_BYTES + 1)): "32 MiB",
        site.add("/false.pdf", too_big, content_type="application/pdf"): "20 MiB",
        site.add("/image", "GIF89a", content_type="image/gif"): "not text but image/gif",
        site.add("/loop", status=302, location="/loop"): "redirects more than 5",
        site.add("/ftp", status=302, location="ftp://clay.example/"): "not http or https",
        site.add("/broken", "not gzip", content_encoding="gzip"): "connection failed",
        f"{site.url}/missing": "HTTP 404",
    }
    for url, cause in causes.items():
        assert cause in await refusal(url), url


async def test_gzip_is_read_and_cookies_last_for_one_fetch(site):
    site.add("/b", gzip.compress(b"unpacked"), content_encoding="gzip")
    page = await fetch(site.add("/a", status=301, location="b", set_cookie="id=1"))
    assert (page.url, page.body) == (f"{site.url}/b", b"unpacked")
    await fetch(page.url)
    assert [headers["cookie"] for _, headers, _ in site.requests] == [None, "id=1", None]


async def test_a_cookie_does_not_follow_a_redirect_to_another_host(site, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, port, *__: [(2, 1, 0, "", ("127.0.0.1", port))])
    site.add("/a", status=302, location=f"http://other.test:{site.port}/b", set_cookie="id=1")
    site.add("/b", "there")
    await fetch(f"http://clay.test:{site.port}/a")
    assert "cookie" not in site.requests[1][1]


async def test_a_large_body_arrives_whole_however_it_is_sent(site):
    text, pdf = b"0123456789" * 300_000, b"%PDF-" + bytes(MAX_PAGE_BYTES)
    assert (await fetch(site.add("/zipped", gzip.compress(text), content_encoding="gzip"))).body == text
    assert (await fetch(site.add("/counted", text, content_length=str(len(text))))).body == text
    assert (await fetch(site.add("/pdf", pdf, content_type="application/octet-stream"))).body == pdf


@pytest.mark.parametrize("kind", [HttpProxy, SocksProxy])
async def test_a_proxy_carries_the_request_and_tls_still_checks_the_name(site, kind, tmp_path, monkeypatch):
    ca = PrivateCa(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.ca_file))
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, port, *__: [(2, 1, 0, "", ("127.0.0.1", port))])
    with Site(tls=ca.server_context()) as secure:
        secure.add("/", "sealed")
        async with kind("me:secret") as proxy:
            assert (await fetch(f"https://localhost:{secure.port}/", Route(proxy.url))).body == b"sealed"
            assert proxy.seen == [secure.port]
            assert "TLS failed" in await refusal(f"https://other.test:{secure.port}/", Route(proxy.url))
            wrong = Route(proxy.url.replace("secret", "wrong"))
            assert await refusal(f"https://localhost:{secure.port}/", wrong) == "the proxy refused the connection"


async def test_a_proxy_gets_names_that_only_it_can_resolve_but_no_private_one(site, settings, monkeypatch):
    def resolve(*_):
        raise socket.gaierror

    settings.BOWEN_FETCH_ALLOW = []
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    site.add("/", "ok")
    async with SocksProxy() as proxy:
        assert "BOWEN_FETCH_ALLOW" in await refusal(site.url, Route(proxy.url))
        assert "does not resolve" in await refusal(f"http://wiki.internal:{site.port}/", Route(proxy.url))
        assert proxy.seen == []
        assert (await fetch(f"http://clay.test:{site.port}/", Route(proxy.url))).body == b"ok"
        assert proxy.host == "clay.test"


def test_what_looks_private():
    private = ["10.0.0.5", "[::1]", "localhost", "wiki", "wiki.internal", "127.1", "0x7f.0x1", "１２７.０.０.１"]
    assert [host for host in [*private, "clay.example", "11.0.0.5"] if looks_private(f"http://{host}/")] == private

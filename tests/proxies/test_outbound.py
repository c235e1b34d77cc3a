"""Calls to providers over real sockets: through proxies, and to a host with a private CA."""

import asyncio
import os
from urllib.parse import urlsplit

import pytest

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.errors import Outcome, ProviderError
from providers.exchange import Call
from providers.http import transport
from tests.proxies.certificates import PrivateCa
from tests.proxies.relays import HttpProxy, SocksProxy, TlsFront
from tests.support.services import free_port

PASSWORD = "me:open-sesame"


@pytest.fixture(scope="module")
def ca(tmp_path_factory):
    return PrivateCa(tmp_path_factory.mktemp("ca"))


@pytest.fixture(scope="module")
def provider():
    with SimulatorHost() as host:
        yield host.start(SIMULATORS["searxng"]())


@pytest.fixture
async def secure(provider, ca):
    async with TlsFront(provider, ca) as front:
        yield front.url


@pytest.fixture
def status(monkeypatch):
    """The status of one call by a new process's transport, which has only these variables."""

    async def call(url, proxy="", **variables):
        for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "SSL_CERT_FILE"]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        transport._proxy_from_environment.cache_clear()
        pools = transport.HttpTransport()
        try:
            return (await pools.send(Call("GET", f"{url}/search", params={"q": "a", "format": "json"}), proxy)).status
        except ProviderError as error:
            assert error.outcome is Outcome.OUTAGE
            return error.message
        finally:
            await pools.close()

    yield call
    transport._proxy_from_environment.cache_clear()


async def test_each_variable_serves_its_own_scheme(status, provider, secure, ca):
    async with HttpProxy() as plain, HttpProxy() as tunnel:
        variables = {"HTTP_PROXY": plain.url, "https_proxy": tunnel.address, "SSL_CERT_FILE": ca.ca_file}
        assert [await status(url, **variables) for url in (provider, secure)] == [200, 200]
    assert (plain.seen, tunnel.seen) == ([urlsplit(provider).port], [urlsplit(secure).port])


@pytest.mark.parametrize(
    ("no_proxy", "passed"),
    [("127.0.0.1", 0), ("a.example, 127.0.0.0/8", 0), ("*", 0), ("{address}", 0), ("a.example,10.0.0.0/8", 1)],
)
async def test_no_proxy_takes_hosts_and_networks(status, provider, no_proxy, passed):
    async with HttpProxy() as proxy:
        no_proxy = no_proxy.format(address=urlsplit(provider).netloc)
        assert await status(provider, HTTP_PROXY=proxy.url, NO_PROXY=no_proxy) == 200
    assert len(proxy.seen) == passed


@pytest.mark.parametrize("kind", [HttpProxy, SocksProxy])
async def test_a_providers_own_proxy_wins_and_takes_a_password(status, provider, secure, ca, kind):
    async with kind(PASSWORD) as own, HttpProxy() as general:
        variables = {"ALL_PROXY": general.url, "NO_PROXY": "*", "SSL_CERT_FILE": ca.ca_file}
        assert [await status(url, own.url, **variables) for url in (provider, secure)] == [200, 200]
        wrong = own.url.replace("open", "shut")
        assert await status(secure, wrong, **variables) == "the proxy refused the connection"
    assert (len(own.seen), general.seen) == (2, [])


async def test_the_proxy_itself_may_speak_tls(status, provider, secure, ca):
    async with HttpProxy(tls=ca.server_context()) as proxy:
        assert [await status(url, proxy.url, SSL_CERT_FILE=ca.ca_file) for url in (provider, secure)] == [200, 200]
    assert len(proxy.seen) == 2


async def test_a_socks_proxy_resolves_the_name(status, provider):
    async with SocksProxy() as proxy:
        assert await status(provider.replace("127.0.0.1", "localhost"), ALL_PROXY=f"socks://{proxy.address}") == 200
    assert proxy.host == "localhost"


async def test_an_unknown_ca_is_refused_with_the_remedy(status, secure):
    async with HttpProxy() as http, SocksProxy() as socks:
        for proxy in ("", http.url, socks.url):
            assert await status(secure, proxy) == "TLS failed; for a private CA, set SSL_CERT_FILE"


async def test_bad_settings_are_named_and_no_password_is_shown(status, provider, tmp_path):
    for scheme in ("http", "socks5"):
        dead = f"{scheme}://{PASSWORD}@127.0.0.1:{free_port()}"
        assert await status(provider, dead) == "the proxy refused the connection"
    assert await status(provider, provider.replace("http", "socks5")) == "the proxy refused the connection"
    unknown = await status(provider, HTTP_PROXY=f"ftp://{PASSWORD}@127.0.0.1:1")
    assert unknown == "the proxy's address must be an http, https or socks5 URL"
    assert (await status(provider, SSL_CERT_FILE=tmp_path / "none.pem")).startswith("SSL_CERT_FILE names no")


async def test_a_server_follows_the_variables_the_file_and_a_private_ca(install, ca):
    simulators = {kind: install.add(kind) for kind in ("tavily", "brave", "exa", "serper")}
    ports = {kind: urlsplit(simulator.url).port for kind, simulator in simulators.items()}
    async with HttpProxy() as general, SocksProxy(PASSWORD) as own, TlsFront(simulators["serper"].url, ca) as front:
        install.config["providers"]["exa"]["proxy"] = own.url
        install.config["providers"]["serper"]["base_url"] = f"{front.url}/under/a/prefix"
        install.write_config()
        variables = {"HTTP_PROXY": general.url, "NO_PROXY": f"127.0.0.1:{ports['brave']}"}
        server = await asyncio.to_thread(install.serve, SSL_CERT_FILE=str(ca.ca_file), **variables)
        for kind in simulators:
            reply = await asyncio.to_thread(server.search, "tides", providers=[kind], fallback=False)
            assert reply.json().get("provider") == kind, reply.text
    assert (general.seen, own.seen) == ([ports["tavily"]], [ports["exa"]])
    assert simulators["serper"].calls[0].path == "/under/a/prefix/search"
    assert "open-sesame" not in server.log

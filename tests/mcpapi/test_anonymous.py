"""Searching with no token, under the default `BOWEN_ANONYMOUS=auto`."""

import socket
from urllib.parse import urlsplit

import pytest

from balancer.models import Client
from tests.support.console import staff
from tests.support.credentials import bearer

SEARCH = "/api/v1/search?query=tides"
CLIENTS = "/admin/bowen_balancer/client/"
SAYS_SO = "every search over HTTP needs a token"


@pytest.fixture
async def world(world, settings):
    settings.BOWEN_ANONYMOUS = "auto"
    await world.add("tavily")
    return world


@pytest.fixture
def install(install):
    del install.env["BOWEN_ANONYMOUS"]
    install.add("tavily")
    return install


async def status(world, **headers):
    await world.sync()
    return (await world.http.get(SEARCH, headers=headers)).status_code


async def test_the_first_search_needs_no_token(world):
    assert await status(world) == 200


async def test_an_admin_token_leaves_searching_open(world):
    await world.token(is_admin=True)
    assert await status(world) == 200


async def test_the_401_after_the_first_token_names_the_setting(world):
    await world.token()
    reply = await world.http.get(SEARCH)
    assert (reply.status_code, "BOWEN_ANONYMOUS" in reply.text) == (401, True)


@pytest.mark.parametrize("end", [Client.revoke_token, Client.delete])
async def test_ending_the_last_token_does_not_open_searching_again(world, end):
    await world.token()
    end(Client.objects.get())
    assert await status(world) == 401


async def test_local_stays_open_beside_tokens(world, settings):
    settings.BOWEN_ANONYMOUS = "local"
    await world.token()
    assert await status(world) == 200


@pytest.mark.parametrize("host", ["localhost:8080", "bowen.localhost", "127.0.0.2", "[::1]:8080"])
async def test_a_loopback_host_is_local(world, host):
    assert await status(world, host=host) == 200


@pytest.mark.parametrize("host", ["bowen.example", "192.0.2.7:8080"])
async def test_a_proxy_that_passes_its_host_on_is_not_local(world, settings, host):
    settings.BOWEN_ANONYMOUS, settings.BOWEN_ALLOWED_HOSTS = "local", ["bowen.example"]
    world.http = world.client_for(on_loopback=True)
    assert await status(world, host=host) == 401


async def test_the_admin_says_so_with_the_first_token_only(world):
    admin = await staff(world)
    pages = [await admin.submit(f"{CLIENTS}add/", name=name) for name in ("first", "second")]
    assert [SAYS_SO in page.text for page in pages] == [True, False]


async def test_the_api_says_so_with_the_first_token(world):
    headers = bearer(await world.token("root", is_admin=True))
    reply = await world.http.post("/api/v1/clients", json={"name": "first"}, headers=headers)
    assert SAYS_SO in reply.json()["notes"][0]


async def test_an_admin_token_that_becomes_an_ordinary_one_counts(world):
    await world.token("root", is_admin=True)
    page = await (await staff(world)).submit(f"{CLIENTS}{Client.objects.get().pk}/change/", is_admin=False)
    assert (SAYS_SO in page.text, await status(world)) == (True, 401)


def test_a_switched_off_client_that_drops_its_token_is_refused(install):
    install.run("token", "app")
    install.python("from balancer.models import Client; Client.objects.update(enabled=False)")
    assert install.serve().search("tides").status_code == 401


def test_a_proxy_that_adds_no_header_and_speaks_http_1_0_is_not_local(install):
    address = urlsplit(install.serve().url)

    def status_line(version):
        with socket.create_connection((address.hostname, address.port), 60) as proxy:
            proxy.sendall(f"GET {SEARCH} HTTP/{version}\r\nHost: {address.netloc}\r\n\r\n".encode())
            return int(proxy.makefile().readline().split()[1])

    assert [status_line("1.1"), status_line("1.0")] == [200, 401]


def test_the_command_says_so_with_the_first_token_only(install):
    assert [SAYS_SO in install.run("token", name).stderr for name in ("first", "second")] == [True, False]


@pytest.mark.parametrize(
    "variables",
    [
        {"BOWEN_TOKEN": "bw-a-token-for-this-test"},
        {"BOWEN_OIDC_ISSUER": "http://127.0.0.1:1", "BOWEN_OIDC_CLIENT_ID": "bowen"},
    ],
    ids=["token", "sign-in"],
)
def test_a_start_that_ends_it_says_so(install, variables):
    server = install.serve(**variables)
    assert (SAYS_SO in server.log, "has had a token or sign-in" in server.log) == (True, True)
    assert server.search("tides").status_code == 401


def test_the_terminal_needs_no_token(install):
    install.run("token", "app")
    assert "https://" in install.run("search", "tides").stdout


def test_the_demo_needs_no_token_beside_its_own_clients(install):
    assert install.serve(command="demo").search("tides").status_code == 200

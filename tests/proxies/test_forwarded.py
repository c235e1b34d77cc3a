"""What the routes behind the guard see of a request that came through a proxy."""

import httpx
import pytest

from mcpapi.asgi import respond_json
from mcpapi.entry.middleware import Guard

PUBLIC = ["https", "example.com:8443"]


async def echo(scope, receive, send):
    hosts = [value.decode() for name, value in scope["headers"] if name == b"host"]
    await respond_json(send, 200, {"site": [scope["scheme"], *hosts], "address": scope["client"][0]})


@pytest.fixture
def seen(settings):
    settings.BOWEN_PUBLIC_URL = "https://example.com:8443/bowen"

    async def call(headers, peer="127.0.0.1"):
        transport = httpx.ASGITransport(Guard(echo, None, on_loopback=True), client=(peer, 1))
        async with httpx.AsyncClient(transport=transport) as http:
            return (await http.get("http://127.0.0.1:8080/admin/", headers=headers)).json()

    return call


async def test_a_proxied_request_has_the_public_scheme_and_port_and_a_direct_one_its_own(seen):
    assert (await seen({"host": "example.com"}))["site"] == PUBLIC
    assert (await seen({"x-forwarded-proto": "https"}))["site"] == PUBLIC
    assert (await seen({}))["site"] == ["http", "127.0.0.1:8080"]


async def test_a_forwarded_address_counts_only_from_a_trusted_proxy(seen):
    chain = {"x-forwarded-for": "198.51.100.1, 203.0.113.9"}  # the first is the caller's own claim
    assert (await seen(chain))["address"] == "203.0.113.9"
    assert (await seen(chain, peer="192.0.2.7"))["address"] == "192.0.2.7"

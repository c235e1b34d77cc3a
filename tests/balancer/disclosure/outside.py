"""Invented sites with their name server, and a reranking service. Nothing here opens a socket."""

import asyncio
import json
import socket
from dataclasses import replace
from ipaddress import ip_network

import httpx
import pytest

from balancer.models import RankingSettings
from bowen.demo.simulators.messages import json_reply
from providers.direct.document import TEXT_WORKERS

ADDRESSES = {
    "open.test": "93.184.216.34",
    "wiki.sim": "93.184.216.35",
    "docs.wiki.sim": "93.184.216.35",
    "office.test": "10.0.0.8",
    "proxied.test": "198.18.0.5",
}


class Sites:
    """A path's first folder says what the site does: `ok`, `shy` (403), `gone` (404), `slow` or `inward`."""

    def __init__(self):
        self.asked = []

    def look_up(self, host, port, *_):
        if host not in ADDRESSES:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (ADDRESSES[host], port))]

    async def respond(self, request):
        host, (_, folder, *rest) = request.headers["host"], request.url.path.split("/")
        self.asked.append(f"{host}{request.url.path}")
        if folder == "slow":
            await asyncio.sleep(3600)
        if folder == "inward":
            return httpx.Response(302, headers={"location": f"http://office.test/ok/{'/'.join(rest)}"})
        if folder != "ok":
            return httpx.Response(403 if folder == "shy" else 404)
        # Long enough that cutting it to a budget goes to the ranker.
        lines = (f"Kiln note {number} from {host} says that the glaze is drying on its shelf." for number in range(120))
        body = httpx.ByteStream("\n\n".join(lines).encode())
        return httpx.Response(200, headers={"content-type": "text/plain"}, stream=body)


@pytest.fixture
def sites(monkeypatch, settings):
    async def in_this_process(function, *args, **_):  # the fake clock would not wait for a worker process
        return function(*args)

    sites = Sites()
    settings.BOWEN_FETCH_ALLOW = [ip_network("10.0.0.0/8")]
    monkeypatch.setattr(socket, "getaddrinfo", sites.look_up)
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", lambda _, request: sites.respond(request))
    monkeypatch.setattr(TEXT_WORKERS, "run", in_this_process)
    return sites


def take_loopback_for_public(monkeypatch):
    """Lets a vendor get the URLs of a real test site, which is on loopback."""
    monkeypatch.setattr("balancer.routing.disclosure.looks_private", lambda url: False)
    monkeypatch.setattr("providers.direct.guard._MADE_UP", [ip_network("127.0.0.1/32")])


class RankerService:
    status = 200

    def __init__(self):
        self.bodies = []

    async def respond(self, request):
        self.bodies.append(request.body.decode())
        count = len(json.loads(request.body)["documents"])
        return json_reply({"results": [{"index": at, "relevance_score": at} for at in range(count)]}, self.status)


async def add_ranker(world, **fields):
    service = world.simulators["rank"] = RankerService()
    await world.change(RankingSettings.load(), ranker="remote", url="http://rank.sim/", **fields)
    return service


def finds(simulator, *urls):
    """Makes these the URLs of the simulator's first results."""
    render = simulator.render

    def with_urls(pages, asked, call):
        first = [replace(page, url=url) for page, url in zip(pages, urls, strict=False)]
        return render([*first, *pages[len(first) :]], asked, call)

    simulator.render = with_urls


async def post(world, route, token=None, **fields):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return (await world.http.post(f"/api/v1/{route}", json=fields, headers=headers)).json()

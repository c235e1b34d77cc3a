"""One loopback server that plays everything a release's settings point at: providers, a ranker, a proxy and sinks."""

import json
from types import SimpleNamespace

from tests.support.install import SIMULATORS

_PREFIXES = {"tavily": "tvly", "brave": "BSA", "tavily_mcp": "thb", "llm": "sk"}
_KINDS = ("tavily", "brave", "exa", "serper", "searxng", "llm", "tavily_mcp", "duckduckgo", "bing_web", "serpapi")
_MORE_SEARXNGS = ("wiki", "handbook")
_RECEIVERS = ("alerts", "logs", "splunk")
# The simulators accept keys with these endings. A key that ends in anything else is rejected.
_ENDINGS = ("good", "gone", "idle", "poor", "acc1", "acc2", "late")


def key(kind, ending="good"):
    return f"{_PREFIXES.get(kind, kind)}-simulated-key-for-tests-{ending}"


class Upstreams:
    """The first part of a request's path says who answers it."""

    def __init__(self, host):
        self.simulators = {kind: SIMULATORS[kind]([key(kind, each) for each in _ENDINGS]) for kind in _KINDS}
        self.simulators |= {name: SIMULATORS["searxng"]() for name in _MORE_SEARXNGS}
        self.requests = []
        self.address = host.start(self).removeprefix("http://")

    def __getitem__(self, kind):
        return self.simulators[kind]

    def sent_to(self, name):
        return [request for request in self.requests if request.path.startswith(f"/{name}")]

    async def respond(self, request):
        self.requests.append(request)
        name, _, rest = request.path.removeprefix("/").partition("/")
        if name in self.simulators:
            return await self[name].respond(request)
        if name == "almanac":
            return _almanac(rest, request)
        if name == "rerank":
            count = len(json.loads(request.body)["documents"])
            return _reply({"results": [{"index": at, "relevance_score": at / count} for at in range(count)]})
        return _reply({}, 200 if name in _RECEIVERS else 404)


def _almanac(route, request):
    """The invented API of the plug-in in format_1/plugin."""
    if request.headers.get("x-token") != key("almanac"):
        return _reply({"error": "unknown token"}, 403)
    if route != "find":
        return _reply({"ticket": "one", "left": 40})
    if request.headers.get("x-ticket") != "one" or "moon" in request.params["text"]:
        return _reply({"error": {"code": "NOT_A_TIDE", "message": "ask about tides"}}, 500)
    return _reply({"pages": [{"heading": "Tides", "link": "https://almanac.example/tides"}, {"heading": "no link"}]})


def _reply(document, status=200):
    headers = {"content-type": "application/json"}
    return SimpleNamespace(status=status, body=json.dumps(document).encode(), headers=headers)

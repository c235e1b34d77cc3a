"""What holds on each facade alike: tokens, errors, the audit, and any provider behind it."""

import base64
import json
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import pytest

from balancer.core.request import SearchRequest
from mcpapi.compat.facades import perplexity, tavily_reading
from mcpapi.compat.facades import tavily as tavily_search
from providers.models import Provider

pytestmark = pytest.mark.fake_clock


class Shape(NamedTuple):
    query_field: str
    urls: Callable
    message: Callable


def result_urls(body):
    return [row["url"] for row in body["results"]]


SHAPES = {
    "searxng": Shape("q", result_urls, lambda body: body["error"]),
    "tavily": Shape("query", result_urls, lambda body: body["detail"]["error"]),
    "openwebui": Shape("query", lambda body: [row["link"] for row in body], lambda body: body["error"]),
    "perplexity": Shape("query", result_urls, lambda body: body["error"]["message"]),
    "firecrawl/v2": Shape(
        "query", lambda body: [row["url"] for row in body["data"]["web"]], lambda body: body["error"]
    ),
    "exa": Shape("query", result_urls, lambda body: body["error"]),
}

every_facade = pytest.mark.parametrize("facade", SHAPES)


def ask(world, facade, query="tides", *, base="/compat", path="/search", headers=None, **fields):
    body = {"data" if facade == "searxng" else "json": {SHAPES[facade].query_field: query, **fields}}
    return world.http.post(f"{base}/{facade}{path}", headers=headers, **body)


async def test_any_provider_serves_any_facade(world):
    for priority, kind in enumerate(
        ["brave", "exa", "firecrawl", "serper", "perplexity", "bocha", "searxng", "tavily"]
    ):
        simulator = await world.add(kind, priority=-priority)
        for facade, shape in SHAPES.items():
            reply = await ask(world, facade, f"{kind} for {facade}")
            row = world.rows()[-1]
            assert (reply.status_code, row.door, row.provider) == (200, facade.partition("/")[0], kind)
            assert shape.urls(reply.json()) == row.urls != []
            world.skip(1)
        assert simulator.call_count == len(SHAPES)


@every_facade
async def test_a_token_is_taken_from_wherever_an_app_can_put_it(world, facade):
    await world.add("tavily")
    token = await world.token()

    def ways(token):
        basic = base64.b64encode(f"anyone:{token}".encode()).decode()
        for header in (f"Bearer {token}", token, f"Basic {basic}"):
            yield {"headers": {"authorization": header}}
        yield from ({"headers": {"x-api-key": token}}, {"api_key": token}, {"base": f"/compat/t/{token}"})

    assert [(await ask(world, facade, **way)).status_code for way in ways(token)] == [200] * 6
    for way in ways("bw-wrong"):  # although no token at all would do here
        reply = await ask(world, facade, **way)
        assert reply.status_code == 401
        assert "token is wrong" in SHAPES[facade].message(reply.json())
    rows = world.rows()
    assert [row.client for row in rows] == ["app"] * 6
    assert token not in repr([vars(row) for row in rows]) + repr(world.simulators["tavily"].calls)


@every_facade
async def test_errors_have_the_facades_own_shape(world, facade):
    shape = SHAPES[facade]

    async def refusal(*query, **how):
        reply = await ask(world, facade, *query, **how)
        return reply.status_code, shape.message(reply.json()), reply.headers

    status, message, _ = await refusal()
    assert (status, message[:21]) == (503, "No provider is set up")

    tavily = await world.add("tavily")
    assert (await refusal("  "))[:2] == (400, f"{shape.query_field}: is required")
    assert (await refusal(headers={"x-forwarded-for": "203.0.113.9"}))[0] == 401
    assert (await refusal(headers={"sec-fetch-site": "cross-site"}))[0] == 403
    assert tavily.call_count == 0

    limited = {"x-api-key": await world.token(daily_limit=1)}
    assert (await ask(world, facade, headers=limited)).status_code == 200
    status, message, headers = await refusal(headers=limited)
    assert (status, "for the day" in message, int(headers["retry-after"]) > 0) == (429, True, True)

    tavily.behaviour.fault = "outage"
    status, message, _ = await refusal("something new")
    assert (status, "tavily" in message) == (502, True)


@every_facade
async def test_a_slash_more_or_less_needs_no_redirect(world, facade):
    await world.add("tavily")
    for path in ("/search", "/search/", "//search"):
        assert (await ask(world, facade, path=path)).status_code == 200


@pytest.mark.parametrize("facade", ["tavily", "openwebui", "perplexity", "firecrawl/v2", "exa"])
async def test_a_body_that_is_no_object_is_refused(world, facade):
    await world.add("tavily")
    for body in (b"", b"[]", b"7", b"null", b"{", b"\xff", b'{"query": {"a": 1}}', b'{"query": "\\ud800"}'):
        reply = await world.http.post(f"/compat/{facade}/search", content=body)
        assert reply.status_code == 400, body
        assert SHAPES[facade].message(reply.json())


def jwt(claims):
    return "e30." + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=") + ".c2ln"


async def test_the_apps_own_headers_name_the_end_user_and_the_run(world):
    await world.add("tavily")
    webui = {"x-openwebui-user-id": "u-1", "x-openwebui-user-name": "%E6%9D%8E", "x-openwebui-chat-id": "chat-1"}
    cases = [
        ("openwebui", webui | {"x-openwebui-user-email": "li@example.com"}, ("li@example.com", "chat-1")),
        ("searxng", webui, ("u-1", "chat-1")),
        ("perplexity", {"x-openwebui-user-name": "%E6%9D%8E"}, ("李", "")),
        ("openwebui", {"x-openwebui-user-jwt": jwt({"sub": "u-2", "email": "bo@example.com"})}, ("bo@example.com", "")),
        ("openwebui", {"x-openwebui-user-jwt": jwt([])}, ("", "")),
        ("openwebui", {"x-openwebui-user-jwt": "not a token"}, ("", "")),
        ("tavily", {"x-human-id": "h-1", "x-session-id": "s-1"}, ("h-1", "s-1")),
        ("tavily", webui | {"x-bowen-user": "ours", "x-bowen-run": "run"}, ("ours", "run")),
    ]
    for facade, headers, expected in cases:
        world.skip(1)
        assert (await ask(world, facade, headers=headers)).status_code == 200
        assert (world.rows()[-1].end_user, world.rows()[-1].run) == expected


async def test_a_clients_defaults_hold_on_every_facade(world):
    await world.add("tavily")
    token = await world.token(defaults={"max_results": 2, "include_domains": ["docs.example"]})
    for facade, shape in SHAPES.items():
        urls = shape.urls((await ask(world, facade, api_key=token)).json())
        assert ["docs.example/" in url for url in urls] == [True, True]


async def test_no_value_in_any_field_crashes_a_facade(world):
    await world.add("tavily")
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    page = "https://clay.example/"
    routes = {
        "tavily/search": [*tavily_search.TavilySearchOptions.model_fields, *SearchRequest.model_fields, "api_key"],
        "tavily/extract": ["urls", "query", "format", "timeout"],
        "tavily/crawl": [*tavily_reading.TavilyReadingOptions.model_fields, "url", "limit", "instructions"],
        "perplexity/search": [
            *perplexity.PerplexityOptions.model_fields,
            *perplexity.PerplexitySearchView.field_names.values(),
            "query",
        ],
        "openwebui/load": ["urls"],
        "firecrawl/v2/search": ["query", "sources", "categories", "tbs", "timeout", "scrapeOptions", "limit"],
        "firecrawl/v2/scrape": ["url", "formats", "maxAge", "timeout"],
        "firecrawl/v2/crawl": ["url", "limit", "maxDiscoveryDepth", "includePaths", "scrapeOptions"],
        "exa/search": ["contents", "category", "type", "userLocation"],
        "exa/contents": ["urls", "text", "highlights"],
    }
    for interface, names in routes.items():
        for name, value in product(dict.fromkeys(names), [10**30, float("nan"), "\ud800\0", [["a"], None], {"a": 1}]):
            body = json.dumps({"query": "tides", "url": page, "urls": [page], name: value})
            reply = await world.http.post(f"/compat/{interface}", content=body)
            assert reply.status_code in (200, 400, 401, 403), (interface, name, value)


@pytest.mark.parametrize("charset", ["hex", "utf-16", "unknown"])
async def test_searxng_reads_a_form_as_utf_8_whatever_it_claims(world, charset):
    await world.add("tavily")
    headers = {"content-type": f"application/x-www-form-urlencoded; charset={charset}"}
    reply = await world.http.post("/compat/searxng", content="q=%E6%BD%AE", headers=headers)
    assert reply.json()["query"] == "潮"
    assert (await world.http.post("/compat/searxng", content="q=%B3%B1", headers=headers)).status_code == 400

import re

from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from balancer.core.request import SearchRequest
from mcpapi.management.docs import document
from mcpapi.routes import ROUTES
from tests.support.credentials import bearer
from tests.support.described import keeps_to_the_schema


async def test_the_schema_is_valid_and_has_every_rest_route(world):
    schema = (await world.http.get("/api/schema")).json()

    validate_schema(schema)
    assert not GENERATOR_STATS  # no view or field that it had to guess at
    rest = {f"/{path}" for path, app in ROUTES.items() if hasattr(app, "view_class") and "compat" not in path}
    assert rest | {"/api/v1/searches/export", "/admin/keys"} <= schema["paths"].keys()
    parameters = {each["name"] for each in schema["paths"]["/api/v1/search"]["get"]["parameters"]}
    assert parameters >= SearchRequest.model_fields.keys()


async def test_the_lean_routes_keep_to_it(world):
    async def status(method, path, body=None, **more):
        response = await world.http.request(method, path, json=body, **more)
        if response.is_success:  # nor may a reply hold more than the schema says
            content = document()["paths"][path][method.lower()]["responses"]["200"]["content"]
            name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
            assert response.json().keys() <= document()["components"]["schemas"][name]["properties"].keys()
        return response.status_code

    world.http.event_hooks["response"] = [keeps_to_the_schema]
    query, site = {"query": "tides"}, {"url": "https://example.com/", "providers": ["tavily"], "fallback": False}
    assert [await status("GET", "/ready"), await status("POST", "/api/v1/search", query)] == [503, 503]
    assert await status("POST", "/search", query) == 503
    tavily, gateway = await world.add("tavily"), await world.add("llm", options={"models": ["sim"], "format": "chat"})
    calls = [
        ("/api/v1/search", query | {"mode": "smart", "include_answer": True, "cache": False}),
        ("/api/v1/search", query | {"mode": "answer", "cache": False}),
        ("/api/v1/extract", {"urls": [site["url"], "nonsense"], "providers": ["tavily"], "fallback": False}),
        ("/api/v1/crawl", site),
        ("/api/v1/map", site),
        ("/tools/call", {"tool": "web_search", "input": {"query": "kilns"}}),
        ("/search", {"query": "glazes"}),
    ]
    for path, body in calls:
        assert await status("POST", path, body) == 200
        assert await status("POST", path, {}) == 400
        assert await status("POST", path, body, headers={"Origin": "http://other.sim"}) == 403
    for path in ("/health", "/ready", "/status"):
        assert await status("GET", path) == 200
    assert await status("POST", "/tools/list") == 200
    assert await status("POST", "/search", query, headers=bearer("bw-wrong")) == 401
    tavily.keys.clear(), gateway.keys.clear()
    assert await status("POST", "/search", {"query": "moons"}) == 502
    assert await status("POST", "/api/v1/search", {"query": "moons"}) == 502


async def test_the_docs_load_nothing_from_elsewhere(world, settings):
    settings.SERVESTATIC_USE_FINDERS = True
    page = await world.http.get("/api/docs")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(assets) >= 3
    for asset in assets:
        assert asset.startswith("/static/")
        assert (await world.http.get(asset)).status_code == 200


def test_the_search_path_imports_neither_the_generator_nor_rest_framework(install):
    loaded = install.python("import sys, bowen.application; print(*sys.modules)").split()
    assert "mcpapi.rest.search" in loaded
    assert not {"drf_spectacular.utils", "mcpapi.rest.openapi", "rest_framework.views"} & set(loaded)

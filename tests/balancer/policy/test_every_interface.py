"""A secret in every text field of every call, on every route and tool, is seen by nothing behind the interface."""

import json
import re

import pytest
from django.apps import apps
from prometheus_client import REGISTRY

from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import ContextRequest
from balancer.core.log_writer import STDERR
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import SearchRequest
from balancer.models import RecordedCall
from balancer.recordings import rows as recorded
from mcpapi.compat.facades import exa, firecrawl, perplexity, searxng, tavily, tavily_reading
from mcpapi.routes import ROUTES
from mcpapi.tools.answer import AnswerArguments
from mcpapi.tools.toolsets import TOOLSETS
from tests.support.console import staff
from tests.support.credentials import bearer
from tests.support.policy import AWS, set_policy
from tests.support.spans import Collector

URL = f"https://clay.example/kilns?key={AWS}"
SEARCH, PAGES, SITE = {"query": "tides"}, {"urls": ["https://clay.example/"]}, {"url": "https://clay.example/"}


def undeclared(texts="", lists=""):
    """The schema of the fields that a facade hands on as they came."""
    fields = {name: {"type": "string"} for name in texts.split()}
    return {"properties": fields | {name: {"type": "array", "items": {"type": "string"}} for name in lists.split()}}


DOMAINS = "includeDomains excludeDomains providers"
QUESTION = {"role": "user", "content": "tides"}
CHAT, RESPONSES = "compat/openai/v1/chat/completions", "compat/openai/v1/responses"
MESSAGES = "compat/anthropic/v1/messages"
PLAIN_CALLS = {
    "api/v1/search": (SEARCH, SearchRequest),
    "api/v1/context": (SEARCH, ContextRequest),
    "api/v1/answer": (SEARCH, AnswerRequest),
    "api/v1/extract": (PAGES, ExtractRequest),
    "api/v1/crawl": (SITE, CrawlRequest),
    "api/v1/map": (SITE, MapRequest),
    "search": (SEARCH, AnswerArguments, SearchRequest),
    "compat/searxng/search": ({"q": "tides"}, searxng.SearxngOptions),
    "compat/tavily/search": (SEARCH, tavily.TavilySearchOptions, SearchRequest),
    "compat/tavily/extract": (PAGES, tavily_reading.TavilyReadingOptions, ExtractRequest),
    "compat/tavily/crawl": (SITE, tavily_reading.TavilyReadingOptions, CrawlRequest),
    "compat/tavily/map": (SITE, tavily_reading.TavilyReadingOptions, MapRequest),
    "compat/openwebui/search": (SEARCH,),
    "compat/openwebui/load": (PAGES,),
    "compat/perplexity/search": (SEARCH, perplexity.PerplexityOptions),
    "v2/search": (SEARCH, firecrawl.FirecrawlSearchOptions, undeclared("country location mode scene", DOMAINS)),
    "v2/scrape": (SITE, firecrawl.ScrapeOptions),
    "v2/map": (SITE, undeclared("search sitemap")),
    "v2/crawl": (SITE | {"limit": 1}, undeclared("prompt sitemap webhook", "includePaths excludePaths")),
    "compat/exa/search": (SEARCH, exa.ExaSearchOptions, undeclared("userLocation startPublishedDate", DOMAINS)),
    "compat/exa/contents": (PAGES, exa.ContentsOptions),
    "compat/exa/answer": (SEARCH, undeclared("systemPrompt model userLocation")),
    CHAT: ({"messages": [QUESTION]}, undeclared("model user safety_identifier")),
    RESPONSES: ({"input": "tides"}, undeclared("model user instructions previous_response_id")),
    MESSAGES: ({"messages": [QUESTION]}, undeclared("model system")),
}
LATER_TURNS = [{"role": "user", "content": "tides"}, {"role": "assistant", "content": "They turn."}]
WALKED_BELOW = ("api/v1/batch", "tools/call", "mcp", "api/mcp")
SAME_SERVER_AS_MCP = ("sse", "messages")
TAKE_NO_TEXT = ("api/v1/me", "tools/list", "health", "ready", "status", "", "compat/searxng/config")
TAKE_NO_TEXT += ("v2/crawl/ID", "v2/crawl/ID/errors", "compat/openai/v1/models")
HEADERS = (
    "X-Bowen-User",
    "X-Bowen-Run",
    "X-Bowen-Recording",
    "X-OpenWebUI-User-Email",
    "X-OpenWebUI-Chat-Id",
    "X-Session-Id",
    "X-Forwarded-For",
    "User-Agent",
)


def with_a_secret(usual, *schemas):
    """The usual call, once for each field that takes text. They are read from the schemas, so none is left out."""
    fields = {name: {"type": "array" if name == "urls" else "string"} for name in usual}
    for schema in schemas:
        fields = (schema if isinstance(schema, dict) else schema.model_json_schema())["properties"] | fields
    for name, field in fields.items():
        described = json.dumps(field)
        if '"string"' in described:
            text = URL if "url" in name else f"{AWS}.example" if "domain" in name.lower() else f"tides {AWS}"
            yield usual | {name: [text] if '"array"' in described else text}
            if "url" in name or "domain" in name:  # one that validation refuses
                yield usual | {name: [f"ftp: {AWS}"] if '"array"' in described else f"ftp: {AWS}"}
    yield usual | {AWS: "tides", "not_a_field": {"deep": [{AWS: AWS}]}}


def tool_calls():
    for toolset, tools in TOOLSETS.items():
        for tool in tools:
            usual = {"extract": PAGES, "crawl": SITE, "map": SITE}.get(tool.operation, SEARCH)
            for arguments in with_a_secret(usual, tool.input_schema):
                yield toolset, tool.name, arguments


def nested_calls():
    """Calls to the facades with a secret below the top level: in a turn, a tool or an object of options."""
    secret = f"tides {AWS}"
    for path, field in ((CHAT, "messages"), (RESPONSES, "input"), (MESSAGES, "messages")):
        for role in ("system", "user", "assistant", AWS):
            yield path, {field: [{"role": role, "content": [{"type": "text", "text": secret}]}, QUESTION]}
        for question in (secret, f"Perform a web search for the query: {secret}"):
            yield path, {field: [QUESTION | {"content": question}], "stream": True}
        domains = {"allowed_domains": [f"{AWS}.example"]}
        for tool in ({"type": AWS}, domains | {"filters": domains}, {"user_location": {"country": AWS}}):
            yield path, {field: [QUESTION], "tools": [{"type": "web_search"} | tool]}
    yield "compat/exa/search", SEARCH | {"contents": {"highlights": {"query": secret}}}
    yield "v2/crawl", {"url": f"https://clay.example/{AWS}/", "limit": 1, "scrapeOptions": {"includeTags": [AWS]}}


async def walk(world, headers):
    """Gives each response."""
    post = world.http.post
    for path, (usual, *schemas) in PLAIN_CALLS.items():
        form = "data" if "searxng" in path else "json"
        for fields in with_a_secret(usual, *schemas):
            yield await post(f"/{path}", headers=headers, **{form: fields})
        named = dict.fromkeys(HEADERS, AWS)
        yield await post(f"/{path}", headers=headers | named, **{form: usual})
        del named["X-Bowen-User"], named["X-Bowen-Run"]  # a facade then reads the apps' own
        yield await post(f"/{path}", headers=headers | named, **{form: usual})
    for role in ("system", "user", "assistant"):
        follow_up = {"query": "and why", "history": [{"role": role, "content": f"tides {AWS}"}, *LATER_TURNS]}
        for stream in (False, True):
            yield await post("/api/v1/answer", json=follow_up | {"stream": stream}, headers=headers)
    for path, fields in nested_calls():
        yield await post(f"/{path}", json=fields, headers=headers)
    for fields in with_a_secret(SEARCH, SearchRequest):
        yield await post("/api/v1/batch", json={"searches": [fields]}, headers=headers)
    yield await post("/api/v1/batch", json={"searches": ["tides"], AWS: 1}, headers=headers)
    accept = headers | {"Accept": "application/json, text/event-stream"}
    for toolset, name, arguments in tool_calls():
        yield await post(f"/tools/call?toolset={toolset}", json={"tool": name, "input": arguments}, headers=headers)
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        yield await post("/api/mcp" if toolset == "tavily" else f"/mcp?toolset={toolset}", json=message, headers=accept)


def everything_kept(world, capfd):
    """As text in lower case, by where it is."""
    kept = {model.__name__: list(model._base_manager.values()) for model in apps.get_models()}
    kept["recordings"] = list(recorded.entries(RecordedCall.objects.all()))
    kept["logs"] = capfd.readouterr()
    kept["metrics"] = [sample for metric in REGISTRY.collect() for sample in metric.samples]
    kept |= {name: each.calls for name, each in world.simulators.items()}
    return {place: repr(value).lower() for place, value in kept.items()}


def test_the_walk_covers_every_route():
    paths = (*PLAIN_CALLS, *WALKED_BELOW, *SAME_SERVER_AS_MCP, *TAKE_NO_TEXT)
    assert [route for route in ROUTES if not any(re.fullmatch(route, path) for path in paths)] == []


@pytest.fixture
async def collector(world, settings, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
    with Collector() as collector:
        await collector.trace(world, settings, monkeypatch)
        yield collector


@pytest.mark.parametrize("action", ["redact", "block"])
async def test_a_secret_in_any_text_field_is_never_sent_or_kept(world, capfd, action, collector):
    for kind in ("tavily", "brave", "exa", "firecrawl", "duckduckgo", "bing_web", "model", "llm"):
        await world.add(kind, rate_limit="", **({"options": {"models": ["m"]}} if kind == "llm" else {}))
    await set_policy(world, secrets=action)
    world.gateway.refusals.has_room = lambda *_: True  # or most refusals would be counted, and have no row to look at
    headers = bearer(await world.token()) | {"X-Bowen-Recording": "walk"}

    statuses = set()
    async for response in walk(world, headers):
        statuses.add(response.status_code)
        if response.is_error or '"isError":true' in response.text:
            # A tool that read nothing lists the URLs that its caller gave, as a reply does.
            assert AWS.lower() not in response.text.replace(f"Failed: {URL}", "").lower(), response.request.content
    browser = await staff(world)
    for button in ("search", "context", "answer"):
        await browser.post("/admin/playground/", query=f"tides {AWS}", providers="tavily", **{button: "1"})

    STDERR.wait_until_written()
    await world.restart()
    kept = everything_kept(world, capfd) | {"spans": repr(collector.spans).lower()}
    assert "bowen.crawl" in kept["spans"]
    assert [place for place, text in kept.items() if AWS.lower() in text] == []
    assert 500 not in statuses
    caught = [row for row in world.rows() if "policy" in row.options]
    assert {row.operation for row in caught} == {"search", "context", "answer", "extract", "crawl", "map"}
    assert {row.door for row in caught} >= {
        "rest",
        "tools",
        "tavily",
        "searxng",
        "openwebui",
        "perplexity",
        "firecrawl",
        "exa",
        "openai",
        "anthropic",
        "playground",
    }
    assert ("[redacted]" in kept["tavily"]) == ("[redacted]" in kept["recordings"]) == (action == "redact")
    assert ("[redacted]" in kept["model"]) == (action == "redact")
    assert "outcome" in kept["logs"]

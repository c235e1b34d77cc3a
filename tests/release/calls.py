"""A request to every route, and a call to every tool, as a program written against a release would make them."""

from tests.release.upstreams import key

SITE = "https://example.com/tides"
SEARCH = {"query": "tides", "max_results": 2}
READING = {"extract": {"urls": [SITE]}, "crawl": {"url": SITE, "limit": 1}, "map": {"url": SITE, "limit": 2}}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}

# The arguments for each tool of each toolset.
TOOLS = {
    "default": {"web_search": SEARCH, **READING},
    "minimal": {"web_search": {"query": "tides"}},
    "smart": {
        name: {"query": "tides", "count": 2}
        for name in (
            "smart_search",
            *(f"search_{each}" for each in ("free", "bing", "duckduckgo", "firecrawl", "exa", "tavily", "brave")),
        )
    },
    "answer": {"web_search": {"query": "tides"}},
    "tavily": {"search": SEARCH, **READING},
}

# Each is a method, a path, a JSON body and perhaps a word that tells it from another call to the same route.
# They are made in order. {key}, {breaker} and {search} are ids, and {token} is the caller's token.
REQUESTS = [
    ("POST", "/api/v1/search", SEARCH | {"providers": ["tavily"], "include_answer": True, "read_top": 1}),
    ("POST", "/api/v1/search/", SEARCH | {"mode": "merge", "providers": ["tavily", "brave"]}),
    ("POST", "/api/v1/search", SEARCH | {"mode": "answer"}, "answer"),
    ("POST", "/api/v1/search", {}, "bad input"),
    ("POST", "/api/v1/search", {"query": "moon", "providers": ["almanac"], "fallback": False}, "failure"),
    ("GET", "/api/v1/search?query=tides&include_domains=a.example,b.example", None),
    *(("POST", f"/api/v1/{name}", body) for name, body in READING.items()),
    *(("GET", path, None) for path in ("/", "/health", "/ready", "/status", "/api/docs", "/admin/login/")),
    ("POST", "/mcp", PING),
    ("POST", "/api/mcp", PING),
    ("POST", "/tools/list", {}),
    ("POST", "/tools/call", {"tool": "web_search", "input": SEARCH}),
    ("POST", "/search", {"query": "tides"}),
    ("POST", "/search", {}, "bad input"),
    ("GET", "/compat/searxng?q=tides", None),
    ("GET", "/compat/searxng/search?q=tides&format=json", None),
    ("GET", "/compat/t/{token}/searxng/search?q=tides", None),
    ("GET", "/compat/searxng/search", None, "bad input"),
    ("GET", "/compat/searxng/config", None),
    ("POST", "/compat/tavily/search", SEARCH | {"include_answer": True, "include_usage": True}),
    *(("POST", f"/compat/tavily/{name}", body) for name, body in READING.items()),
    ("POST", "/compat/openwebui/search", {"query": "tides", "count": 2}),
    *(("POST", f"/compat/openwebui/{name}", {"urls": [SITE]}) for name in ("load", "loader", "extract")),
    *(("POST", f"/compat/perplexity/{path}", SEARCH) for path in ("search", "v1/search", "v1/search/a-tool")),
    *(("POST", f"/compat/{name}/search", {}, "bad input") for name in ("tavily", "openwebui", "perplexity")),
    ("POST", "/api/v1/providers", {"name": "spare", "kind": "exa", "enabled": False}),
    ("POST", "/api/v1/scenes", {"name": "spare", "providers": "brave"}),
    ("POST", "/api/v1/clients", {"name": "spare"}),
    ("POST", "/api/v1/keys", {"provider": "tavily", "keys": [key("tavily", "late")]}),
    *(
        ("GET", f"/api/v1/{path}", None)
        for path in (
            *("providers", "keys", "breakers", "scenes", "clients", "settings", "usage", "searches", "history"),
            *("providers/spare", "keys/{key}", "breakers/{breaker}", "scenes/spare", "clients/spare"),
            *("searches/{search}", "searches/export?format=csv", "searches/export?format=jsonl", "stats?span=day"),
        )
    ),
    ("PATCH", "/api/v1/providers/spare", {"weight": 2}),
    ("PATCH", "/api/v1/scenes/spare", {"keywords": "tides"}),
    ("PATCH", "/api/v1/clients/spare", {"daily_limit": 5}),
    ("PATCH", "/api/v1/keys/{key}", {"label": "spare"}),
    ("PATCH", "/api/v1/settings", {"cache": {"ttl": 600}}),
    ("POST", "/api/v1/keys/{key}/check", None),
    ("POST", "/api/v1/breakers/{breaker}/hold", None),
    ("POST", "/api/v1/breakers/{breaker}/reset", None),
    ("POST", "/api/v1/clients/spare/token", {"grace": "1h"}),
    ("GET", "/admin/keys", None),
    ("GET", "/providers", None),
    ("PUT", "/admin/provider/brave/disable", None),
    ("PUT", "/admin/provider/brave/enable", None),
    ("POST", "/admin/cache/clear", None),
    *(
        ("DELETE", f"/api/v1/{path}", None)
        for path in ("clients/spare/token", "clients/spare", "scenes/spare", "providers/spare", "keys/{key}")
    ),
]

"""Each replaced tool's own settings and calls, against the installed wheel."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml

from bowen.demo.simulators import SIMULATORS
from tests.support.examples import blocks

pytestmark = pytest.mark.installed


def frames(*calls, revision="2024-11-05"):
    hello = {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [{"id": 0, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    for number, (name, arguments) in enumerate(calls, 1):
        messages.append({"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
    return [{"jsonrpc": "2.0", **message} for message in messages]


def piped(*calls):
    return "".join(f"{json.dumps(frame)}\n" for frame in frames(*calls))


def results(stdout):
    return {message["id"]: message["result"] for message in map(json.loads, stdout.splitlines())}


def beside(install, program, *arguments, stdin="", **env):
    command = [Path(install.program).with_name(program), *arguments]
    options = {"env": install.env | env, "cwd": install.folder, "capture_output": True, "timeout": 120}
    done = subprocess.run(command, input=stdin, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_go_bowen(installed):
    tavily, brave = installed.add("tavily", keys=2), installed.add("brave")
    tavily.behaviour.fault = "spent"
    usual = {"enabled": True, "timeout": "10s", "max_results": 10, "health_check": {"interval": "60s"}}
    settings = {
        "server": {"port": 0, "read_timeout": "30s", "write_timeout": "30s"},
        "providers": {"tavily": usual | {"base_url": tavily.url}, "brave": usual | {"base_url": brave.url}},
        "balancer": {"strategy": "weighted_round_robin", "retry_count": 2, "circuit_breaker": {"enabled": True}},
        "cache": {"enabled": True, "ttl": "5m", "max_items": 1000, "redis": {"enabled": False}},
        "metrics": {"enabled": True, "port": 0, "path": "/metrics"},
    }
    file = installed.folder / "config/mcp/web-search.yaml"
    file.parent.mkdir(parents=True)
    file.write_text(yaml.safe_dump(settings))
    del installed.env["BOWEN_CONFIG"]
    server = installed.launch("--port", "0").wait_until_up()

    assert server.http.get("/health").json()["providerCount"] == 2
    assert server.http.post("/tools/list").json()["tools"][0]["name"] == "web_search"
    call = {"tool": "web_search", "input": {"query": "kilns", "max_results": 3}}
    first, again = (json.loads(server.http.post("/tools/call", json=call).json()["content"][0]["text"]) for _ in "12")
    assert (first["provider"], first["total_count"], again["cached"]) == ("brave", 3, True)
    with server.http.stream("GET", "/sse") as stream:
        data = (line.removeprefix("data:").strip() for line in stream.iter_lines() if line.startswith("data:"))
        endpoint = httpx.URL(f"{server.url}/sse").join(next(data))
        for frame in frames(("web_search", {"query": "glazes"})):
            server.http.post(endpoint, json=frame)
        assert "Simulated result" in next(each for each in data if '"content"' in each)
    assert "bowen_search_total" in httpx.get(f"{server.monitor_url}/metrics", trust_env=False).text
    stdout = installed.run("--stdio", "--config", str(file), stdin=piped(("web_search", {"query": "cones"}))).stdout
    assert results(stdout)[1]["structuredContent"]["provider"] == "brave"


def test_smart_search_mcp(installed):
    sims = {kind: installed.add(kind, keys=0) for kind in ("exa", "tavily", "brave", "firecrawl", "bing_web")}
    keys = {kind: sims[kind].new_key() for kind in ("exa", "tavily", "brave")}
    file = installed.folder / "keys.json"
    file.write_text(json.dumps(keys | {"firecrawl": "YOUR_FIRECRAWL_API_KEY_HERE"}))
    calls = piped(
        ("smart_search", {"query": "python 报错", "count": 4}),
        ("smart_search", {"query": "kilns", "mode": "news_realtime"}),
        ("search_exa", {"query": "glazes"}),
        ("search_bing", {"query": "cones"}),
    )
    (shown,) = [block.text for block in blocks("docs/guides/move-in.md") if "mcpServers" in block.text]
    entry = json.loads(shown.replace("/path/to/keys.json", str(file)))["mcpServers"]["smart-search"]
    replies = results(installed.run(*entry["args"], stdin=calls, **entry["env"]).stdout)
    served = [replies[number]["structuredContent"]["providers"] for number in range(1, 5)]
    assert served == [["exa", "tavily"], ["brave", "tavily"], ["exa"], ["bing_web"]]
    assert replies[1]["structuredContent"]["total_count"] == 4 and sims["firecrawl"].calls == []


def test_web_search_mcp(installed):
    down, up = SIMULATORS["llm"](), SIMULATORS["llm"]()
    down.behaviour.fault, up.models, up.streams = "outage", ("second",), True
    gateways = [
        {"name": "backup", "baseURL": f"{installed.host.start(up)}/v1", "apiKey": up.new_key(), "priority": 2}
        | {"model": ["first", "second"], "format": "responses", "timeoutMs": 180_000},
        {"name": "main", "baseURL": installed.host.start(down), "apiKey": down.new_key(), "model": "m", "priority": 1},
        {"name": "broken", "apiKey": "sk-no-address"},
    ]
    admin = {"authorization": installed.run("token", "ops", "--admin").stdout.strip()}
    server = installed.serve(WEBSEARCH_CONFIG=json.dumps({"providers": gateways}))

    assert "entry 3, baseURL" in server.log
    reply = server.http.post("/search", json={"query": "陶瓷 🏺"}).json()
    assert (reply["provider"], reply["model"], reply["format"], len(reply["sources"])) == (
        "backup",
        "second",
        "responses",
        3,
    )
    failure = server.http.post("/search", json={"query": "kilns", "provider": "main"})
    assert (failure.status_code, failure.json()["errors"][0]["model"]) == (502, "m")
    listed = server.http.get("/providers", headers=admin).text
    assert "backup" in listed and next(iter(up.keys)) not in listed
    assert server.http.get("/mcp").status_code == 405
    for frame in frames(("web_search", {"query": "glazes", "provider": "backup"}), revision="2025-03-26"):
        response = server.http.post("/mcp?toolset=answer", json=frame)
    assert "A simulated answer about glazes" in response.json()["result"]["content"][0]["text"]


SCRIPT = """
import json
from tavily_mcp import TavilyClient, TavilyConfig, call_tavily_search

with TavilyClient(TavilyConfig.from_env()) as client:
    page = "https://clay.example/a"
    read = [client.extract([page]), client.crawl(page, limit=2), client.map(page, limit=3)]
print(json.dumps([call_tavily_search("陶瓷"), *read]))
"""


def test_tavily_mcp(installed):
    tavily = installed.add("tavily")
    token = installed.run("token", "script").stdout.strip()
    env = {"TAVILY_MCP_URL": f"{installed.serve().url}/api/mcp", "TAVILY_API_KEY": token, "TAVILY_MAX_RESULTS": "4"}

    found, extracted, crawled, mapped = json.loads(beside(installed, "python", "-c", SCRIPT, **env))
    assert (len(found["items"]), found["answer"], found["error"]) == (4, "A simulated answer about 陶瓷.", None)
    assert tavily.calls[-1].json.items() >= {"topic": "news", "days": 1, "search_depth": "advanced"}.items()
    assert extracted["results"][0]["content"].startswith("# Simulated page")
    assert (len(crawled["results"]), len(mapped["urls"])) == (2, 3)
    for command in (["tavily-mcp"], ["python", "-m", "tavily_mcp"]):
        stdout = beside(installed, *command, stdin=piped(("search", {"query": "kilns"})), **env)
        assert results(stdout)[1]["content"][0]["text"].startswith("## 搜索结果 (5 条)\n1. **kilns")
    assert set(installed.audit("client")) == {("script",)}


def test_a_relay_as_an_upstream(installed):
    relay, tavily = SIMULATORS["tavily_mcp"](), installed.add("tavily", keys=0)
    env = {"TAVILY_MCP_URL": f"{installed.host.start(relay)}/api/mcp", "TAVILY_API_KEY": relay.new_key()}
    assert json.loads(installed.run("search", "kilns", "--json", **env).stdout)["provider"] == "tavily_mcp"
    assert tavily.calls == []

import json
import os
import re
import subprocess
import sys

import httpx
import pytest

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from tavily_mcp import TavilyClient, TavilyConfig, call_tavily_search


@pytest.fixture
def relay(monkeypatch):
    with SimulatorHost() as host:
        sim = SIMULATORS["tavily_mcp"]()
        monkeypatch.setenv("TAVILY_MCP_URL", f"{host.start(sim)}/mcp")
        monkeypatch.setenv("TAVILY_API_KEY", sim.new_key())
        yield sim


@pytest.fixture
def no_requests(monkeypatch):
    monkeypatch.setattr(httpx.Client, "send", lambda *_, **__: pytest.fail("a request was made"))


def test_fields_not_passed_come_from_variables_then_defaults(monkeypatch):
    for name, value in {"DAYS": "7", "TOPIC": "general", "INCLUDE_ANSWER": "False", "API_KEY": "bw-secret"}.items():
        monkeypatch.setenv(f"TAVILY_{name}", value)
    config = TavilyConfig(days=2)
    assert config.safe_dict() == {
        "enabled": True,
        "url": "http://127.0.0.1:8080/api/mcp",
        "auth_header_name": "Authorization",
        "auth_header_value": "***redacted***",
        "timeout_s": 60,
        "max_results": 10,
        "search_depth": "advanced",
        "topic": "general",
        "days": 2,
        "include_answer": False,
    }
    assert "secret" not in f"{config} {TavilyConfig(url='https://me:secret@relay.example/?key=secret').safe_dict()}"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:secret@relay.example/mcp", "https://***redacted***@relay.example/mcp"),
        ("me:secret@relay.example/mcp", "***redacted***@relay.example/mcp"),
        ("https:/me:secret@relay.example/mcp", "***redacted***@relay.example/mcp"),
        ("me:sec://r@et@relay.example/mcp", "***redacted***@relay.example/mcp"),
        ("https://me:sec?ret@relay.example/mcp", "***redacted***"),
        ("relay.example/mcp?key=secret", "relay.example/mcp?***redacted***"),
    ],
)
def test_a_mistyped_url_shows_no_password_in_the_log(url, shown):
    assert TavilyConfig(url=url).safe_dict()["url"] == shown


def test_some_errors_need_no_request(no_requests, monkeypatch):
    assert call_tavily_search("x", enabled=False) == {
        "items": [],
        "answer": "",
        "raw_text": "",
        "error": "tavily disabled",
    }
    assert call_tavily_search("x", url="https://relay.example/mcp")["error"] == "no session"
    assert "TAVILY_MCP_URL" in call_tavily_search("x", auth_header_value="thb-123")["error"]
    monkeypatch.setenv("TAVILY_DAYS", "soon")
    assert call_tavily_search("x")["error"] == "TAVILY_DAYS must be a whole number."


async def test_it_searches_inside_a_running_loop_with_one_handshake(relay):
    with TavilyClient(TavilyConfig()) as client:
        reply = client.search("陶瓷", max_results=2, include_domains=["clay.example"])
        client.search("kilns")
        assert relay.handshakes == 1
        relay.sessions.clear()
        assert (client.search("kilns")["error"], relay.handshakes) == (None, 2)
    assert [item["url"].split("/")[2] for item in reply["items"]] == ["clay.example"] * 2
    assert (reply["answer"], reply["error"]) == ("A simulated answer about 陶瓷.", None)
    usual = {"query": "kilns", "max_results": 10, "search_depth": "advanced", "topic": "news", "days": 1}
    assert relay.calls[1].json["params"]["arguments"] == usual | {"include_answer": True}


def test_it_says_when_bowen_cut_a_page(install):
    install.add("tavily")
    with TavilyClient(TavilyConfig(url=f"{install.serve().url}/api/mcp")) as client:
        replies = [client.extract("https://clay.example/a", max_chars=room) for room in (600, 100_000)]
    assert [(reply["error"], reply["truncated"]) for reply in replies] == [(None, True), (None, False)]


def test_when_every_url_fails_each_has_its_cause(install):
    urls = ["https://clay.example/a_(b)", "https://clay.example/c"]
    with TavilyClient(TavilyConfig(url=f"{install.serve().url}/api/mcp")) as client:
        reply = client.extract(urls)
    assert reply["error"] and reply["results"] == []
    assert {each["url"]: "reserved" in each["error"] for each in reply["failed"]} == dict.fromkeys(urls, True)


@pytest.mark.parametrize(("fault", "error"), [("invalid", "HTTP 401"), ("garbage", "not JSON"), ("stall", "timeout")])
def test_a_failure_is_returned_without_the_key(relay, fault, error):
    relay.behaviour.fault, relay.behaviour.echo_key = fault, True
    reply = call_tavily_search("kilns", timeout_s=0.5 if fault == "stall" else 30)
    assert error in reply["error"] and next(iter(relay.keys)) not in str(reply)


@pytest.mark.parametrize("overrides", [{"url": 5}, {"timeout_s": "x"}, {"auth_header_value": "a\nb"}, {"x": object()}])
def test_a_wrong_setting_does_not_raise(relay, overrides):
    assert call_tavily_search("kilns", **overrides)["error"]


def test_importing_it_loads_no_django():
    code = "import sys, tavily_mcp, tavily_mcp.bridge; sys.exit(any('django' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("counted", [False, True])
def test_the_bridge_answers_piped_frames_in_kind_and_exits(relay, tmp_path, counted):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "陶瓷"}}},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **each}, ensure_ascii=False).encode() for each in messages]
    piped = b"".join(
        b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if counted else body + b"\n" for body in bodies
    )
    env = os.environ | {"TAVILY_MCP_DEBUG_LOG": str(tmp_path / "log")}
    done = subprocess.run([sys.executable, "-m", "tavily_mcp"], input=piped, capture_output=True, env=env, timeout=60)
    assert done.returncode == 0 and done.stdout.startswith(b"Content-Length") == counted
    frames = re.split(rb"Content-Length: \d+\r\n\r\n" if counted else b"\n", done.stdout)
    results = {message["id"]: message["result"] for message in map(json.loads, filter(None, frames))}
    assert (results[1]["serverInfo"]["name"], results[1]["protocolVersion"]) == ("tavily-mcp", "2024-11-05")
    assert [tool["name"] for tool in results[2]["tools"]] == ["search", "extract", "crawl", "map"]
    assert "1. **陶瓷" in results[3]["content"][0]["text"]
    log = (tmp_path / "log").read_text()
    assert (
        re.match(r"\S+ \d\d:\d\d:\d\d\.\d{3} tavily-mcp start", log) and "tools/call" in log and "end of input" in log
    )
    assert log.splitlines() == done.stderr.decode().splitlines() and next(iter(relay.keys)) not in log

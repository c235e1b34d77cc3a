"""`bowen serve` as a real process, met by real clients."""

import asyncio
import json
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from providers.registry import KEYLESS_ENGINES
from tests.support.install import Install
from tests.support.mcp_clients import official_client, sse_stream
from tests.support.replies import INITIALIZED, initialize, rpc, tool_call
from tests.support.services import eventually
from tests.support.webhook import Webhook


async def test_the_official_client_searches_on_every_transport_and_each_search_has_one_row(install):
    tavily = install.add("tavily", price=0.01)
    server = install.serve()
    assert server.search("tides").status_code == 200
    for transport in ("sse", "http", "stdio"):
        async with official_client(transport, install, server) as client:
            assert (await client.list_tools()).tools[0].name == "web_search"
            reply = await client.call_tool("web_search", {"query": f"潮汐 {transport} 🌊"})
        assert f"潮汐 {transport} 🌊" in reply.structured_content["results"][0]["title"]
    assert server.search("tides").json()["cached"]
    tavily.behaviour.fault = "refused"
    assert server.search("kilns").status_code == 502

    assert install.audit("door, client, outcome, cost") == [
        ("rest", "anonymous", "ok", 0.01),
        ("sse", "anonymous", "ok", 0.01),
        ("mcp", "anonymous", "ok", 0.01),
        ("stdio", "local", "ok", 0.01),
        ("rest", "anonymous", "ok", 0),
        ("rest", "anonymous", "failed", 0),
    ]


async def test_three_stdio_processes_and_a_server_share_a_new_data_folder(tmp_path):
    with Install(tmp_path) as install:
        install.add("tavily", 2, monthly_limit=100)
        server = install.launch("--port", "0", "--metrics-port", "0", "--no-scheduler")

        async def search_ten(name):
            async with official_client("stdio", install) as client:
                return [await client.call_tool("web_search", {"query": f"{name} {number}"}) for number in range(10)]

        replies = await asyncio.gather(*map(search_ten, "abc"))

        assert not any(reply.is_error for each in replies for reply in each)
        assert server.wait_until_up().search("tides").status_code == 200
        assert (len(install.audit()), install.sql("SELECT count(*) FROM bowen_providers_apikey")) == (31, [(2,)])


def test_a_first_start_says_how_to_log_in_and_connect_and_searches_with_no_key(install):
    del install.env["BOWEN_ADMIN_PASSWORD"]
    for kind in KEYLESS_ENGINES:
        install.add(kind)

    server = install.serve()

    assert "bing_web (keyless), exa_free (keyless), parallel_free (keyless), tavily_free (keyless)" in server.log
    assert server.search("kiln glaze").json()["provider"] == "duckduckgo"
    assert json.loads(re.search(r"\{.*\}", server.log)[0])["mcpServers"]["bowen"]["url"] == f"{server.url}/mcp"
    assert str(install.config_file) in server.log
    password = re.search(r"user admin, password (\S+)", server.log)[1]
    assert (
        install.python(
            f"from django.contrib.auth.models import User; print(User.objects.get().check_password({password!r}))"
        )
        == "True"
    )
    assert install.home.stat().st_mode & 0o077 == 0
    busy = install.run("--port", server.url.rpartition(":")[2], check=False)
    assert (busy.returncode, "already in use. Choose another with --port" in busy.stderr) == (1, True)


def test_the_file_is_followed_and_a_bad_one_leaves_the_last_good_settings(install):
    install.add("tavily")
    install.add("brave")
    server = install.serve()

    def provider():
        return server.search("tides", cache=False).json()["provider"]

    install.config["providers"]["tavily"]["enabled"] = False
    install.write_config()
    eventually(lambda: provider() == "brave")

    install.config_file.write_text("cache:\n  ttl: 5m\nbalancer:\n  retry_count: many\n")
    eventually(lambda: "line 4, balancer.retry_count" in server.log)
    assert provider() == "brave"
    stopped = install.run("--port", "0", check=False)
    assert (stopped.returncode, "line 4" in stopped.stderr, "Traceback" in stopped.stderr) == (1, True, False)

    install.config["providers"]["tavily"]["enabled"] = True
    install.write_config()
    eventually(lambda: provider() == "tavily")


def test_no_key_or_token_is_in_a_file_a_log_a_metric_or_a_reply(install):
    tavily = install.add("tavily", 3)
    tavily.behaviour.echo_key = True
    for behaviour, fault in zip(tavily.keys.values(), ("invalid", "spent", "outage"), strict=True):
        behaviour.fault = fault
    token = install.run("token", "app").stdout.strip()
    server = install.serve(BOWEN_LOG_LEVEL="debug", ENV="production")
    server.http.headers["authorization"] = f"Bearer {token}"

    texts = [server.search("a private matter").text, server.http.post("/mcp", json=tool_call({"query": "b"})).text]
    texts += [
        server.http.get(url).text
        for url in ("/status", "/health", *(server.monitor_url + path for path in ("/", "/status", "/metrics")))
    ]
    server.stop()

    assert "HTTP 432" in texts[0]
    files = [file.read_bytes().decode("latin-1") for file in install.home.rglob("*") if file.is_file()]
    for secret in (*tavily.keys, token):
        assert not any(secret in text for text in (*texts, *files, server.log))
    events = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert [event["client"] for event in events if event["event"] == "search"] == ["app", "app"]
    assert "private" not in server.log


def test_the_monitor_port_counts_each_search_once(install):
    tavily = install.add("tavily", 2)
    install.config["metrics"] = {"path": "/stats"}
    install.write_config()
    server = install.serve()
    server.http.get("/admin/login/")
    for query in "aab":
        server.search(query)
    tavily.behaviour.fault = "refused"
    server.search("c")

    lines = server.http.get(f"{server.monitor_url}/stats").text.splitlines()

    assert set(lines) >= {
        'bowen_search_total{provider="tavily"} 3.0',
        'bowen_search_total{provider="none"} 1.0',
        "bowen_search_duration_seconds_count 4.0",
        'bowen_search_errors_total{reason="all_providers_failed"} 1.0',
        "bowen_cache_hits_total 1.0",
        "bowen_cache_hits_l2_total 0.0",
        "bowen_cache_misses_total 3.0",
        'bowen_active_keys{provider="tavily"} 2.0',
        "django_http_requests_before_middlewares_total 1.0",
    }
    assert '<b class="amber">25.0%</b>' in server.http.get(server.monitor_url).text


def test_a_huge_or_endless_body_is_refused_before_it_is_read(install):
    install.add("tavily")
    server = install.serve()
    address = httpx.URL(server.url)
    chunk = b"10000\r\n" + b"x" * 0x10000 + b"\r\n"
    for rest in (
        b"Content-Length: 9000000000\r\nExpect: 100-continue\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n" + chunk * 17,
    ):
        with socket.create_connection((address.host, address.port), timeout=30) as connection:
            connection.sendall(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n" + rest)
            reply = connection.recv(4096)
        assert reply.startswith(b"HTTP/1.1 413") and b"1 MiB" in reply

    assert server.http.post("/api/v1/search", content=iter([b'{"query"', b': "tides"}'])).status_code == 200


async def test_an_sse_session_belongs_to_its_client_and_ends_with_its_stream(install):
    tavily = install.add("tavily")
    mine, other = (install.run("token", name).stdout.strip() for name in ("mine", "other"))
    server = install.serve()
    async with sse_stream(f"{server.url}/sse/", authorization=mine) as stream:
        await stream.call(initialize("2024-11-05"))
        await stream.post(INITIALIZED)
        assert (await stream.post(rpc("ping"), authorization=other)).status_code == 404
        assert (await stream.post({"not": "rpc"})).status_code == 400
        assert (await stream.call(rpc("ping")))["result"] == {}
        tavily.behaviour.fault = "stall"
        await stream.post(tool_call({"query": "tides"}), **{"x-bowen-user": "ann"})
        eventually(lambda: tavily.call_count)

    assert eventually(lambda: install.audit("client, end_user, outcome")) == [("mine", "ann", "cancelled")]
    assert server.http.post(stream.endpoint, json=rpc("ping"), headers={"authorization": mine}).status_code == 404
    assert server.http.post("/sse").status_code == 405

    with pytest.raises(httpx.ReadTimeout):
        server.http.get("/api/v1/search?query=kilns", timeout=1)
    eventually(lambda: install.audit() == [("sse", "cancelled"), ("rest", "cancelled")])


async def test_sigterm_fails_ready_finishes_the_calls_in_flight_and_stores_their_rows(install):
    tavily = install.add("tavily", latency=4, monthly_limit=1000)
    server = install.serve(BOWEN_DRAIN_DELAY="2s")
    async with sse_stream(f"{server.url}/sse") as stream:
        await stream.call(initialize())
        await stream.post(tool_call({"query": "streamed"}))
        with ThreadPoolExecutor(5) as threads:
            replies = threads.map(server.search, "abcde")
            eventually(lambda: tavily.call_count == 6)
            server.process.terminate()
            eventually(lambda: server.http.get("/ready").status_code == 503)
            assert [reply.status_code for reply in replies] == [200] * 5
        assert not (await stream.receive())["result"]["isError"]
        assert server.process.wait(60) == 0

    assert [outcome for _, outcome in install.audit()] == ["ok"] * 6
    assert install.sql("SELECT used, drawn FROM bowen_balancer_usage WHERE scope LIKE 'credits%'") == [
        (6_000_000, 6_000_000)
    ]
    assert "Traceback" not in server.log


def test_beat_and_a_worker_revive_a_key_send_alerts_and_are_restarted_and_ended_with_the_server(install):
    tavily = install.add("tavily")
    tavily.behaviour.credits = 0
    with Webhook() as hook:
        server = install.serve(scheduler=True, BOWEN_ALERT_URLS=hook.url)
        assert server.search("tides").status_code == 502
        eventually(lambda: hook.messages and tavily.checks)
        first = server.children()
        install.config_file.write_text("not: [valid")  # which must not keep them from starting again
        for child in first:
            child.kill()

        tavily.behaviour.credits = 100
        install.sql("UPDATE bowen_balancer_keycheck SET checked_at = '2020-01-01 00:00:00'")  # a minute passes
        eventually(lambda: server.search("tides").status_code == 200)
        eventually(lambda: len(hook.messages) == 3)

    titles = [message["title"].split(": ")[1] for message in hook.messages]
    assert titles == ["Key out of credit", "The settings file was refused", "Key works again"]
    second = server.children()
    assert len(first) == len(second) == 1
    os.kill(server.process.pid, signal.SIGKILL)
    eventually(lambda: all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in second))


def test_the_first_scheduler_holds_no_port_and_ends_with_a_server_that_is_killed(install):
    tavily = install.add("tavily")
    server = install.serve(scheduler=True)
    eventually(lambda: tavily.checks)
    [child] = server.children()
    assert [each for each in child.net_connections() if each.status == psutil.CONN_LISTEN] == []

    os.kill(server.process.pid, signal.SIGKILL)

    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in server.log


def test_an_orderly_stop_logs_no_error(install):
    server = install.serve()
    server.stop()
    assert "[error" not in server.log


def test_the_wrong_encryption_key_stops_the_start_and_harms_no_key(install):
    tavily = install.add("tavily")
    install.run("search", "tides")

    done = install.run("--port", "0", check=False, BOWEN_ENCRYPTION_KEYS="A" * 43 + "=")

    assert (done.returncode, "BOWEN_ENCRYPTION_KEYS" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (tavily.call_count, set(install.sql("SELECT standing FROM bowen_balancer_breaker"))) == (1, {("ok",)})

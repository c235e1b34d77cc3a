"""The installed Bowen behind nginx, with TLS and a path prefix, told nothing but its public URL."""

import json
import re
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.proxies.admin_browser import log_in, options, submit
from tests.proxies.certificates import PrivateCa
from tests.proxies.nginx import nginx
from tests.support.install import Install
from tests.support.services import free_port
from tests.support.wheel import ROOT

pytestmark = pytest.mark.interop

GUIDE = (ROOT / "docs/guides/deploy.md").read_text("utf-8")
PREFIX = re.search(r"(?m)^BOWEN_PUBLIC_URL=https://example.com(\S+) bowen serve$", GUIDE)[1]
DOCUMENTED = re.search(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)[1]
# The least that anyone writes: it strips the prefix, speaks HTTP/1.0, and sends neither Host nor X-Forwarded-For.
BARE = """server {
    listen 443 ssl; ssl_certificate /etc/ssl/example.com.pem; ssl_certificate_key /etc/ssl/example.com.key;
    proxy_read_timeout 310s;
    location /tools/bowen/ { proxy_pass http://127.0.0.1:8080/; }
}"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}


def tool_call(query):
    params = {"name": "web_search", "arguments": {"query": query}}
    return {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}


@contextmanager
def proxied(install, config, **env):
    folder, port, ca = install.folder, free_port(), PrivateCa(install.folder)
    url, tavily = f"https://localhost:{port}{PREFIX}", install.add("tavily")
    token = install.run("token", "app").stdout.strip()
    server = install.serve(BOWEN_PUBLIC_URL=url, **env)
    changes = {
        "443 ssl": f"127.0.0.1:{port} ssl",
        "/etc/ssl/example.com.pem": ca.certificate_file,
        "/etc/ssl/example.com.key": ca.key_file,
        "http://127.0.0.1:8080": server.url,
        "310s": "3s",
    }
    for old, new in changes.items():
        assert old in config
        config = config.replace(old, str(new))

    def client(**headers):
        transport = httpx.HTTPTransport(verify=ca.client_context())
        return httpx.Client(base_url=url, headers=headers, transport=transport, timeout=60, trust_env=False)

    with nginx(folder, config, port), client(authorization=f"Bearer {token}") as http, client() as stranger:
        for path in ("/admin/login/", "/admin/keys"):  # loaded now, since the proxy's timeout is short
            server.http.get(path)
        yield SimpleNamespace(
            install=install,
            server=server,
            url=url,
            token=token,
            tavily=tavily,
            http=http,
            stranger=stranger,
            client=client,
        )


@pytest.fixture(scope="module", params=[DOCUMENTED, BARE], ids=["documented", "bare"])
def bowen(request, tmp_path_factory, wheel_programs):
    with (
        Install(tmp_path_factory.mktemp("nginx"), program=str(wheel_programs / "bowen")) as install,
        proxied(install, request.param, BOWEN_SSE_HEARTBEAT="1s") as bowen,
    ):
        yield bowen


def events(stream):
    return (line.removeprefix("data: ") for line in stream.iter_lines() if line.startswith("data: "))


def test_rest_and_the_facades_answer_and_need_a_token(bowen):
    assert bowen.http.get("/api/v1/search", params={"query": "潮汐"}).json()["query"] == "潮汐"
    assert bowen.http.post("/compat/tavily/search/", json={"query": "tides"}).json()["results"]
    assert f"{PREFIX}/mcp" in bowen.stranger.get("/").text
    assert bowen.stranger.get("/api/v1/search", params={"query": "tides"}).status_code == 401


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_mcp_answers_with_either_slash_and_no_redirect(bowen, path):
    headers = {"accept": "application/json, text/event-stream"}
    hello, found = (
        bowen.http.post(path, json=message, headers=headers) for message in (INITIALIZE, tool_call("tides"))
    )
    assert (hello.status_code, found.status_code) == (200, 200)
    assert "bowen-web-search" in hello.text and '"provider":"tavily"' in found.text


@pytest.mark.parametrize(("path", "idle"), [("/sse", 10), ("/sse/", 0)])
def test_an_sse_stream_keeps_the_prefix_and_outlives_the_proxys_idle_limit(bowen, path, idle):
    with bowen.http.stream("GET", path) as stream:
        data = events(stream)
        endpoint = stream.url.join(next(data))
        assert str(endpoint).startswith(f"{bowen.url}/messages?")
        assert bowen.http.post(endpoint, json=INITIALIZE).status_code == 202
        next(data)
        bowen.http.post(endpoint, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
        time.sleep(idle)
        assert bowen.http.post(endpoint, json=tool_call("after a pause")).status_code == 202
        assert json.loads(next(data))["result"]["structuredContent"]["query"] == "after a pause"


def test_an_operator_logs_in_and_saves_a_key_with_csrf_checks_on(bowen):
    with bowen.client() as browser:
        home = log_in(browser)
        assert (home.status_code, str(home.url)) == (200, f"{bowen.url}/admin/")
        assert {(cookie.secure, cookie.path) for cookie in browser.cookies.jar} == {(True, f"{PREFIX}/")}

        page, key = browser.get("/admin/bowen_providers/apikey/add/"), bowen.tavily.new_key()
        form = {"provider": options(page, "provider")["tavily"], "keys": key, "label": "pasted"}
        assert submit(browser, page, origin="https://elsewhere.example", **form).status_code == 403
        assert submit(browser, page, csrfmiddlewaretoken="x" * 64, **form).status_code == 403
        pasted = "SELECT count(*) FROM bowen_providers_apikey WHERE label = 'pasted'"
        assert bowen.install.sql(pasted) == [(0,)]
        saved = submit(browser, page, **form)
        assert str(saved.url) == f"{bowen.url}/admin/bowen_providers/apikey/"
        assert bowen.install.sql(pasted) == [(1,)] and key not in saved.text

        first = browser.get("/api/v1/keys", params={"limit": 1}).json()
        assert first["next"].startswith(f"{bowen.url}/api/v1/keys?")
        assert browser.get(first["next"]).json()["results"] not in ([], first["results"])


def test_every_link_and_asset_of_the_pages_stays_under_the_prefix(bowen):
    with bowen.client(accept="text/html") as browser:
        pages = [browser.get("/admin/login/"), log_in(browser), browser.get("/"), browser.get("/api/docs")]
        pages += [browser.get(f"/admin/{path}/") for path in ("bowen_providers/provider", "bowen_balancer/searchlog")]
        links, assets = set(), set()
        for page in pages:
            assert page.status_code == 200, page.url
            for node in LexborHTMLParser(page.text).css("[href], [src], [action]"):
                target = page.url.join(next(filter(None, map(node.attributes.get, ("href", "src", "action"))), ""))
                if target.host in ("localhost", "127.0.0.1"):
                    (links if node.tag in ("a", "form") else assets).add(str(target))
        assert len(links) > 10 and len(assets) > 3
        assert [url for url in links | assets if not url.startswith(f"{bowen.url}/")] == []
        assert [url for url in assets if browser.get(url).status_code != 200] == []


def test_a_token_in_a_path_is_in_no_log(installed):
    with proxied(installed, DOCUMENTED, BOWEN_LOG_LEVEL="debug") as bowen:
        base, get = f"/compat/t/{bowen.token}", bowen.stranger.get
        forwarded = {"x-forwarded-for": "203.0.113.9"}
        assert get(f"{base}/searxng", params={"q": "tides"}, headers=forwarded).status_code == 200
        replies = [
            get(f"{base}/searxng"),
            get(f"{base}/tavily/search"),
            get(f"{base}/nowhere"),
            get(f"{base}x/searxng"),
        ]
        assert [reply.status_code for reply in replies] == [400, 405, 404, 401]
        assert not any(bowen.token in reply.text for reply in replies)
        assert installed.audit("door, address") == [("searxng", "203.0.113.9")]

        # Without a heartbeat in time this proxy does cut a stream, so the test above shows something.
        with pytest.raises(httpx.RemoteProtocolError), bowen.http.stream("GET", "/sse") as stream:
            stream.read()

        bowen.server.stop()
        assert get(f"{base}/searxng").status_code == get("/health").status_code == 502

    logs = {file.name: file.read_bytes() for file in installed.folder.rglob("*") if file.is_file()}
    assert b"/health" in logs["access.log"] and b"/health" in logs["error.log"] and b"searxng" in logs["server-0.log"]
    assert [name for name, content in logs.items() if bowen.token.encode() in content] == []

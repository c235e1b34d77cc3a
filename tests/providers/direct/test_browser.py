"""Rendering, in a real Chromium. The tests share one browser, until the last few end it."""

import asyncio
import json
import os
import shutil
import signal
import socket

import psutil
import pytest

from pagetext.pages import PageError
from pagetext.workers import WorkerPool
from providers.direct.browser import proxy, render
from providers.direct.browser.program import find_browser
from providers.direct.browser.values import BrowserUnavailableError
from providers.domains import REDIRECT_NOT_ALLOWED, DomainRules
from tests.bowen.demo.test_web import demo as demo
from tests.providers.direct.site import FILLER, Site, read
from tests.proxies.relays import SocksProxy
from tests.support.services import eventually

pytestmark = pytest.mark.browser

BLOCKED = DomainRules(blocked=frozenset({"bad.test"}))
# Each way out asks for a path of its own name. The page shows its text once all have had time to try.
WAYS_OUT = """
const add = (tag, fields) => document.head.append(Object.assign(document.createElement(tag), fields));
const inWorker = (code) => URL.createObjectURL(new Blob([code], {type: "text/javascript"}));
const ask = (url) => fetch(url, {mode: "no-cors"}).catch(() => {});
ask(`http://${there}/fetch`);
ask("/redirect");
add("iframe", {src: `http://${there}/frame`});
add("iframe", {src: "/frame-redirect"});
add("script", {src: `http://${there}/script`});
add("link", {rel: "preconnect", href: `http://${there}`});
navigator.sendBeacon(`http://${there}/beacon`);
new Worker(inWorker(`fetch("http://${there}/worker", {mode: "no-cors"})`));
new Worker(inWorker(`new WebSocket("ws://${there}/worker-socket")`));
new SharedWorker(inWorker(`fetch("http://${there}/shared-worker", {mode: "no-cors"})`));
new WebSocket(`ws://${there}/socket`);
window.open(`http://${there}/popup`);
new WebTransport(`https://${udp}/`).ready.catch(() => {});
const urls = [`stun:${udp}`, `turn:${udp}`, `turn:${there}?transport=tcp`];
const peer = new RTCPeerConnection({iceServers: [{urls, username: "a", credential: "b"}]});
peer.createDataChannel("a");
peer.setLocalDescription().then(() => setTimeout(() => show("Tried every way."), 1500));
"""
PATHS = "fetch redirected frame frame-redirected script worker worker-socket shared-worker socket"


def app(script):
    show = f"const show = (text) => root.innerHTML += `<h1>Kilns</h1><p>${{text}} {FILLER * 4}</p>`;"
    return (
        f"<title>App</title><noscript>Enable JavaScript.</noscript><div id=root></div><script>{show}{script}</script>"
    )


async def text_of(url, **fields):
    result = await read("extract", url, seconds=60, **fields)
    assert result.failed == []
    return result.pages[0].content


async def failure_of(url, seconds=60, **fields):
    return (await read("extract", url, seconds=seconds, **fields)).failed[0]


def browser_processes(parent):
    """The workers' drivers, and all that they started."""
    drivers = [each for each in parent.children(recursive=True) if "run-driver" in " ".join(command_of(each))]
    return [each for driver in drivers for each in (driver, *driver.children(recursive=True))]


def command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def all_gone(processes):
    return not any(map(command_of, processes))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a launcher for the system's Chromium, which makes it log its use of the network."""
    folder, program = tmp_path_factory.mktemp("browser"), shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "The browser tests need chromium on PATH."
    # Without the second flag, WebRTC would not try loopback, and could not fail the tests.
    flags = f"--log-net-log={folder}/network.json --allow-loopback-in-peer-connection"
    (folder / "chromium").write_text(f'#!/bin/sh\nexec {program} {flags} "$@"\n')
    (folder / "chromium").chmod(0o755)
    yield folder
    render.BROWSERS.stop_workers()


@pytest.fixture(autouse=True)
def looked_up(settings, folder, monkeypatch):
    """The hosts that were looked up. Only loopback and names in `.test` resolve."""
    settings.BOWEN_BROWSER, settings.BOWEN_BROWSER_SANDBOX = str(folder / "chromium"), False
    hosts = set()

    async def look_up(host, port, seconds):
        if not host.endswith(".invalid"):  # as in `guard.look_up`
            hosts.add(host)
        if not host.startswith("127.") and not host.endswith(".test"):
            raise PageError("the tests make no outside call")
        return ["127.0.0.1" if host.endswith(".test") else host]

    monkeypatch.setattr("providers.direct.guard.look_up", look_up)
    monkeypatch.setattr(render, "MAX_SECONDS", 40)  # for a busy machine
    return hosts


async def test_a_single_page_app_is_rendered(site, looked_up):
    site.add("/fact", "Fire to cone six.", content_type="text/plain")
    form = (
        "root.insertAdjacentHTML('afterend', '<form><input name=email><input type=password><input name=city></form>');"
    )
    url = site.add("/", app(form + "fetch('/fact').then((reply) => reply.text()).then(show)"), etag='"shell"')
    [page] = (await read("extract", url.replace("127.0.0.1", "app.test"), seconds=60)).pages
    assert "Fire to cone six." in page.content and "JavaScript" not in page.content
    assert (page.etag, page.private, looked_up) == (None, True, {"app.test", "127.0.0.1"})


async def test_text_in_a_shadow_root_is_read(site):
    script = "show('Slotted.'); root.attachShadow({mode: 'open'}).innerHTML = '<slot></slot><p>In the shadow.</p>'"
    text = await text_of(site.add("/", app(script)))
    assert "Slotted." in text and "In the shadow." in text


async def test_a_map_finds_the_links_that_scripts_add(site):
    url = site.add("/", app("show('<a href=/glazes>Glazes</a>')"))
    assert [page.url for page in (await read("map", url)).pages] == [url, f"{site.url}/glazes"]


async def test_pages_share_no_cookies_or_storage(site):
    url = site.add(
        "/", app("show(`Seen ${document.cookie}${localStorage.a}.`); document.cookie = localStorage.a = 'a=1'")
    )
    assert ["Seen undefined." in await text_of(url) for _ in range(2)] == [True, True]


async def test_the_providers_proxy_carries_the_browsers_connections(site):
    async with SocksProxy("me:secret") as through:
        assert "Proxied." in await text_of(site.add("/", app("show('Proxied.')")), proxy=through.url)
        assert len(through.seen) == site.connections > 1


async def test_the_demo_has_a_page_to_render_and_connects_to_nothing_for_it(demo, monkeypatch):
    monkeypatch.setattr(proxy, "connect", None)
    text = await text_of("https://almanac.example/app")
    assert "a browser ran the script" in text and "## Section 3" in text


async def try_every_way(site, other, host):
    """Renders a page that tries to reach the other server as `host`, and gives the datagrams that arrived there."""
    there = f"{host}:{other.port}"
    for path in ("/redirect", "/frame-redirect"):
        site.add(path, status=302, location=f"http://{there}{path}ed")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((other.server_address[0], 0))
        udp.setblocking(False)
        addresses = "const there = '{}', udp = '{}:{}';".format(there, *udp.getsockname())
        assert "Tried every way." in await text_of(site.add("/", app(addresses + WAYS_OUT)), domains=BLOCKED)
        try:
            return udp.recv(2000)
        except BlockingIOError:
            return b""


async def test_a_page_reaches_an_allowed_server_in_every_way_but_udp(site):
    with Site() as other:
        assert await try_every_way(site, other, "good.test") == b""
    assert set(other.paths) >= {f"/{path}" for path in PATHS.split()}


@pytest.mark.parametrize(("address", "host"), [("127.0.0.2", "127.0.0.2"), ("127.0.0.1", "bad.test")])
async def test_a_page_reaches_a_forbidden_server_in_no_way(site, looked_up, address, host):
    with Site(address) as other:
        assert await try_every_way(site, other, host) == b""
    assert (other.connections, looked_up - {address}) == (0, {"127.0.0.1"} - {address})


async def test_a_script_that_leads_to_a_blocked_domain_keeps_the_page_from_vendors(site):
    with Site() as other:
        failure = await failure_of(site.add("/", app(f"location = 'http://bad.test:{other.port}/'")), domains=BLOCKED)
    assert (failure.error, other.connections) == (REDIRECT_NOT_ALLOWED, 0)


async def test_a_page_that_loads_too_much_is_cut_off_with_a_note(site, monkeypatch):
    monkeypatch.setattr(proxy, "MAX_BYTES", 100_000)
    site.add("/big", "a" * 1_000_000, content_length="1000000")
    result = await read("extract", site.add("/", app("fetch('/big').then((r) => r.text()).catch(() => show('Cut.'))")))
    assert "Cut." in result.pages[0].content and "loads more than" in result.pages[0].note


async def test_a_script_that_never_ends_meets_the_deadline_and_spares_the_browser(site, monkeypatch):
    monkeypatch.setattr(render, "MAX_SECONDS", 1)
    failure = await failure_of(site.add("/", app("for (;;);")))
    assert ("had not rendered it in time" in failure.error, failure.try_another) == (True, True)
    assert (render.BROWSERS.stats().workers, any(render.BROWSERS.stats().kills.values())) == (1, False)


async def test_a_page_that_takes_too_much_memory_ends_its_browser(site, monkeypatch):
    await text_of(site.add("/", app("show('Small.')")))
    processes = browser_processes(psutil.Process())
    url = site.add(
        "/", app("const kept = []; while (kept.length < 24) kept.push(new Uint8Array(2 ** 26).fill(1)); for (;;);")
    )
    assert "limit of 1,024 MiB of memory" in (await failure_of(url)).error
    await asyncio.to_thread(eventually, lambda: all_gone(processes), 60)


def test_in_all_of_that_chromium_itself_connected_only_to_its_proxies(folder):
    if not (folder / "network.json").exists():
        pytest.skip("it reads the log of the tests before it")
    head, _, *lines = (folder / "network.json").read_text().splitlines()
    names = {number: name for name, number in json.loads(head.rstrip(",") + "}")["constants"]["logEventTypes"].items()}
    events = [json.loads(line.rstrip(",]")) for line in lines if line.startswith("{") and line.endswith(("},", "}],"))]
    attempts = [
        each.get("params", {}).get("address") for each in events if names[each["type"]] == "TCP_CONNECT_ATTEMPT"
    ]
    assert {address.rpartition(":")[0] for address in attempts if address} == {"127.0.0.1"}
    assert not {names[each["type"]] for each in events} & {
        "UDP_BYTES_SENT",
        "HOST_RESOLVER_SYSTEM_TASK",
        "DNS_TRANSACTION",
    }


async def test_an_idle_browser_ends(site, monkeypatch):
    render.BROWSERS.stop_workers()
    pool = WorkerPool("browser", render.BROWSERS.size, memory_bytes=None, idle_seconds=0.1)
    monkeypatch.setattr(render, "BROWSERS", pool)
    reading = asyncio.create_task(text_of(site.add("/", app("show('Once.')"))))
    await asyncio.to_thread(eventually, lambda: len(site.requests) > 1, 60)  # the second is the browser's
    processes = browser_processes(psutil.Process())
    assert "Once." in await reading and len(processes) > 2
    await asyncio.to_thread(eventually, lambda: all_gone(processes), 60)
    assert (pool.stats().workers, any(pool.stats().kills.values())) == (0, False)


async def test_a_driver_that_cannot_start_is_named_at_each_try(monkeypatch):
    pool = WorkerPool("browser", 2, memory_bytes=None, environment={"PLAYWRIGHT_NODEJS_PATH": shutil.which("false")})
    monkeypatch.setattr(render, "BROWSERS", pool)
    for _ in range(2):
        with pytest.raises(BrowserUnavailableError, match="driver"):
            await render.check_start(find_browser())
    pool.stop_workers()


@pytest.mark.skipif(os.geteuid() != 0, reason="Chromium's sandbox surely fails only for root")
async def test_rendering_stays_off_where_the_sandbox_cannot_start(site, settings):
    settings.BOWEN_BROWSER_SANDBOX = True
    assert "BOWEN_BROWSER_SANDBOX=off" in (await failure_of(site.add("/", app("show('Unsafe.')")))).error
    assert site.paths == ["/"]


def test_a_server_starts_a_browser_on_first_use_and_leaves_nothing_when_killed(install, site, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    server = install.serve(
        BOWEN_BROWSER="", BOWEN_BROWSER_SANDBOX="off", BOWEN_FETCH_ALLOW="127.0.0.1", TMPDIR=str(temporary)
    )
    bowen, before = psutil.Process(server.process.pid), set(temporary.iterdir())
    assert browser_processes(bowen) == []

    asked = {"urls": [site.add("/", app("show('Served.')"))], "providers": ["direct"], "fallback": False}
    assert "Served." in server.http.post("/api/v1/extract", json=asked).json()["results"][0]["content"]
    assert len(browser_processes(bowen)) > 2

    processes = server.children()
    server.stop(signal.SIGKILL)
    eventually(lambda: all_gone(processes), 60)
    assert set(temporary.iterdir()) == before

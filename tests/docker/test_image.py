"""The built images, each as its own user, with its own entry point, ports and health check."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
import yaml

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from tests.docker.files import DOCKER, compose_config
from tests.docker.files import project as project
from tests.docker.image import Container
from tests.docker.with_images import CERTIFICATES, STORAGE
from tests.providers.direct.site import FILLER, Site
from tests.proxies.admin_browser import submit
from tests.release.manuals import Manuals
from tests.release.test_main_job import listed_searches, passages_by_source
from tests.support.docs import commands
from tests.support.mcp_clients import official_client
from tests.support.services import Postgres, Redis, eventually, free_port

pytestmark = pytest.mark.image

TOKEN = "bw-a-token-for-this-container"


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    assert STORAGE in os.environ, "Run `make test-image`, which builds the images."
    assert [name for name, interface in psutil.net_if_stats().items() if interface.isup] == ["lo"]
    return {target: Container(target, tmp_path_factory.mktemp(target)) for target in ("plain", "full")}


@pytest.fixture(autouse=True)
def stop_servers(containers):
    yield
    for container in containers.values():
        for server in container.servers:
            server.stop()


@pytest.fixture
def plain(containers):
    return containers["plain"]


@pytest.fixture
def full(containers):
    return containers["full"]


@pytest.fixture
def host():
    with SimulatorHost() as host:
        yield host


@pytest.fixture
def tavily(host):
    simulator = SIMULATORS["tavily"]()
    host.start(simulator)
    return simulator


def volume_with(container, name, **providers):
    """With the one setting that a user's container would not need: the simulators' addresses."""
    volume = container.new_volume(name)
    (volume / "config.yaml").write_text(yaml.safe_dump({"providers": providers}))
    (volume / "config.yaml").chmod(0o644)
    return volume


def search(server, token=None):
    return server.http.get("/api/v1/search?query=tides", headers={"x-api-key": token} if token else {})


def log_in(server, password):
    login = server.http.get("/admin/", follow_redirects=True)
    assert submit(server.http, login, username="admin", password=password).url.path == "/admin/"


def test_the_image_needs_only_a_key_and_a_token(plain, tavily):
    volume = volume_with(plain, "alone", tavily={"base_url": tavily.url})
    assert not plain.is_healthy(volume)

    server = plain.start(volume, TAVILY_API_KEYS=tavily.new_key(), BOWEN_TOKEN=TOKEN).wait_until_up()

    assert set(server.program().uids()) == set(server.program().gids()) == {10001}
    listening = {tuple(each.laddr) for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN}
    assert listening >= {("0.0.0.0", 8080), ("0.0.0.0", 9090)}
    assert plain.is_healthy(volume, HTTP_PROXY=f"http://127.0.0.1:{free_port()}")
    assert search(server).status_code == 401
    [example] = [block for block in commands("docs/guides/docker.md") if block.startswith("curl")]
    env = {"PATH": os.defpath, "BOWEN_TOKEN": TOKEN}
    assert json.loads(subprocess.check_output(["sh", "-c", example], env=env))["provider"] == "tavily"
    health = server.http.get("/health", headers={"x-api-key": TOKEN}).json()
    assert [each["name"] for each in health["providers"]] == ["tavily"]
    assert "登录" in server.http.get("/admin/login/", headers={"accept-language": "zh-hans"}).text
    eventually(lambda: tavily.checks)  # Celery runs inside the one container
    assert server.stop() == 0 and "Traceback" not in server.log

    again = plain.start(volume).wait_until_up()  # the volume alone holds the key and the token
    assert search(again, TOKEN).json()["provider"] == "tavily"


async def test_an_mcp_client_gets_cited_passages_and_the_admin_lists_the_call(plain, host):
    manuals, question = Manuals(host), "how do I include untracked files in a stash"
    volume = volume_with(plain, "manuals", manuals={"kind": "searxng", "base_url": manuals.url})
    server = plain.start(volume, BOWEN_TOKEN=TOKEN, BOWEN_FETCH_ALLOW="127.0.0.1").wait_until_up()

    async with official_client("http", None, server, token=TOKEN) as client:
        result = await client.call_tool("web_context", {"query": question})

    assert "--include-untracked" in passages_by_source(result.content[0].text)[f"{manuals.url}/git-stash.html"]
    log_in(server, re.search(r"password (\S+) \(shown once", server.log)[1])
    eventually(lambda: any(question in row for row in listed_searches(server.http).values()))
    styles = re.findall(r'href="(/static/[^"]+\.css)', server.http.get("/admin/").text)
    assert {server.http.get(each).status_code for each in styles} == {200}


def test_composes_three_commands_work_together_on_postgresql_and_redis(plain, project, tavily):
    with (project / ".env").open("a") as file:
        file.write(f"TAVILY_API_KEYS={tavily.new_key()}\n")
    services, postgres, redis = yaml.safe_load(compose_config(project).stdout)["services"], Postgres(), Redis()
    postgres.port, redis.port = 5432, 6379

    def start(name):
        command = services[name]["command"]
        arguments = shlex.split(command) if isinstance(command, str) else command
        volume = volume_with(plain, name, tavily={"base_url": tavily.url})
        return plain.start(volume, arguments, **services[name]["environment"])

    with postgres, redis:
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute("CREATE DATABASE bowen")  # the postgres image names one after its user
        web, worker, beat = map(start, ("web", "worker", "beat"))  # at once, on an empty database
        web.wait_until_up()
        env = services["web"]["environment"]

        assert search(web, env["BOWEN_TOKEN"]).json()["provider"] == "tavily"
        eventually(lambda: tavily.checks)
        assert web.http.get("/status", headers={"x-api-key": env["BOWEN_TOKEN"]}).json()["status"] == "ok"
        log_in(web, env["BOWEN_ADMIN_PASSWORD"])
        [job] = yaml.safe_load((DOCKER / "prometheus/prometheus.yml").read_text())["scrape_configs"]
        [target] = job["static_configs"][0]["targets"]
        metrics = httpx.get(f"{web.monitor_url}/metrics", headers={"host": target}, trust_env=False)
        assert 'bowen_search_total{provider="tavily"} 1.0' in metrics.text
        assert [each.stop() for each in (web, worker, beat)] == [0, 0, 0]
        assert not any("Traceback" in each.log for each in (web, worker, beat))


def test_the_full_image_renders_a_page_that_needs_javascript(full):
    volume = full.new_volume("rendering")
    server = full.start(volume, BOWEN_TOKEN=TOKEN, BOWEN_FETCH_ALLOW="127.0.0.1", BOWEN_BROWSER_SANDBOX="off")
    server.wait_until_up()
    script = f"root.innerHTML = `<h1>Kilns</h1><p>Fire it to ${{1000 + 240}} degrees. {FILLER * 4}</p>`"

    with Site() as site:
        url = site.add("/", f"<title>App</title><div id=root></div><script>{script}</script>")
        reply = server.http.post("/api/v1/extract", json={"urls": [url]}, headers={"x-api-key": TOKEN})

    assert "Fire it to 1240 degrees." in reply.text
    assert full.is_healthy(volume)


def test_the_full_image_loads_the_libraries_that_rerank(full):
    done = full.run(
        full.new_volume("ranking"), "python", "-c", "import huggingface_hub, pagetext.ranking.model.scorers"
    )
    assert done.returncode == 0, done.stderr


def test_the_full_image_is_run_as_the_plain_one_is(plain, full):
    for name in ("User", "Env", "Entrypoint", "Cmd", "Healthcheck", "Volumes", "WorkingDir"):
        assert full.config[name] == plain.config[name]


def test_the_default_target_has_no_browser(plain):
    assert not (plain.root / "usr/bin/chromium").exists()


@pytest.mark.parametrize("target", ["plain", "full"])
def test_an_image_holds_none_of_the_machines_package_sources_or_certificates(containers, target):
    root = containers[target].root
    places = (
        "etc/pip.conf",
        "etc/apt/sources.list",
        "etc/apt/sources.list.d/*",
        "var/lib/apt/lists/*_*",
        "root/.cache",
    )
    assert [file for pattern in places for file in root.glob(pattern) if file.stat().st_size] == []
    debians = {line for file in root.glob("usr/share/ca-certificates/mozilla/*") for line in file.read_text().split()}
    assert set(Path(f"{root}{CERTIFICATES}").read_text().split()) == debians

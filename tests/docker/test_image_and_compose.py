import json
import os
import shlex
import shutil
import subprocess
import tempfile

import httpx
import psutil
import psycopg
import pytest
import yaml

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from tests.docker.image import DOCKER, Image, stages, tool
from tests.proxies.admin_browser import submit
from tests.support.services import Postgres, Redis, eventually, free_port

pytestmark = pytest.mark.interop


@pytest.fixture(scope="module")
def built():
    with tempfile.TemporaryDirectory(prefix="bowen-image-") as folder:  # pytest's own is closed to other users
        os.chmod(folder, 0o755)
        image = Image(folder)
        image.build()
        yield image


@pytest.fixture
def image(built):
    yield built
    for server in built.servers:
        server.stop()


@pytest.fixture
def tavily():
    with SimulatorHost() as host:
        simulator = SIMULATORS["tavily"]()
        host.start(simulator)
        yield simulator


def volume_for(image, name, tavily):
    """The one setting that a real container would not need: the simulator's address."""
    volume = image.new_volume(name)
    (volume / "config.yaml").write_text(yaml.safe_dump({"providers": {"tavily": {"base_url": tavily.url}}}))
    (volume / "config.yaml").chmod(0o644)
    return volume


def search(server, token=None):
    return server.http.get("/api/v1/search?query=tides", headers={"x-api-key": token} if token else {})


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(DOCKER, tmp_path / "docker", ignore=shutil.ignore_patterns(".env"))
    subprocess.run([folder / "make-env.sh"], check=True)
    return folder


def compose_config(project):
    # Debian's Compose is version 1, which knows all of the file but the project's name.
    text = (project / "compose.yaml").read_text()
    (project / "unnamed.yaml").write_text(text.replace("\nname: bowen\n", "\n"))
    command = [tool("docker-compose", "docker-compose"), "-f", "unnamed.yaml", "--profile", "monitoring", "config"]
    env = {"PATH": os.environ["PATH"], "HOME": str(project)}
    return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)


def test_the_stages_agree_and_the_last_listens_everywhere_as_another_user():
    build, final = map(dict, stages())
    assert build["FROM"] == f"{final['FROM']} AS build"  # a virtual environment points at its base's Python
    assert final["COPY"] == "--from=build /opt/bowen /opt/bowen"
    assert f"BOWEN_HOME={final['VOLUME']}" in final["ENV"].split()
    assert json.loads(final["CMD"])[:3] == ["serve", "--host", "0.0.0.0"]
    assert final["USER"] == "10001:10001"


def test_the_image_needs_only_a_key_and_a_token(image, tavily):
    volume, port, token = volume_for(image, "alone", tavily), free_port(), "bw-a-token-for-this-container"
    assert image.health_check(volume, port) == 1

    server = image.start(volume, port, TAVILY_API_KEY=tavily.new_key(), BOWEN_TOKEN=token).wait_until_up()

    assert psutil.Process(server.process.pid).uids().effective != 0
    assert image.health_check(volume, port, HTTP_PROXY=f"http://127.0.0.1:{free_port()}") == 0
    assert (search(server).status_code, search(server, token).json()["provider"]) == (401, "tavily")
    assert [each["name"] for each in server.http.get("/health", headers={"x-api-key": token}).json()["providers"]] == [
        "tavily"
    ]
    assert "登录" in server.http.get("/admin/login/", headers={"accept-language": "zh-hans"}).text
    eventually(lambda: tavily.checks)  # Celery runs inside the one container
    assert server.stop() == 0 and "Traceback" not in server.log

    again = image.start(volume, port).wait_until_up()  # the volume alone holds the key and the token
    assert search(again, token).json()["provider"] == "tavily"


def test_secrets_are_private_never_replaced_and_required(project):
    secrets = (project / ".env").read_text()
    assert (project / ".env").stat().st_mode & 0o777 == 0o600
    assert subprocess.run([project / "make-env.sh"], capture_output=True).returncode == 1
    assert (project / ".env").read_text() == secrets

    (project / ".env").write_text(secrets.replace("BOWEN_ENCRYPTION_KEYS=", "MISSPELT="))
    refused = compose_config(project)
    assert refused.returncode != 0 and "make-env.sh" in refused.stderr


def test_compose_is_valid_and_publishes_only_on_loopback(project):
    done = compose_config(project)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert services.keys() == {"web", "worker", "beat", "postgres", "redis", "prometheus", "grafana"}
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert published.keys() == {"web", "prometheus", "grafana"}
    assert all("127.0.0.1" in str(port) for [port] in published.values())


def volume_names(project):
    return {each["name"] for each in yaml.safe_load(compose_config(project).stdout)["volumes"].values()}


def test_the_project_has_its_own_name():
    assert yaml.safe_load((DOCKER / "compose.yaml").read_text())["name"] == "bowen"


def test_a_new_install_shares_no_volume_with_another_project_in_a_folder_named_docker(project):
    assert {name.partition("_")[0] for name in volume_names(project)} == {"bowen"}


def test_an_env_file_with_no_prefix_opens_the_volumes_named_after_the_folder(project):
    (project / ".env").write_text((project / ".env").read_text().replace("VOLUME_PREFIX=bowen\n", ""))
    assert volume_names(project) >= {"docker_postgres", "docker_web"}


def test_composes_three_commands_work_together_on_postgresql_and_redis(image, project, tavily):
    with (project / ".env").open("a") as file:
        file.write(f"TAVILY_API_KEYS={tavily.new_key()}\n")
    services, port = yaml.safe_load(compose_config(project).stdout)["services"], free_port()
    with Postgres() as postgres, Redis() as redis:
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute("CREATE DATABASE bowen")  # the postgres image names one after its user

        def start(name):
            command, env = services[name]["command"], services[name]["environment"]
            env["BOWEN_DATABASE_URL"] = env["BOWEN_DATABASE_URL"].replace("postgres:5432", f"127.0.0.1:{postgres.port}")
            env["BOWEN_REDIS_URL"] = env["BOWEN_REDIS_URL"].replace("redis:6379", f"127.0.0.1:{redis.port}")
            arguments = shlex.split(command) if isinstance(command, str) else command
            return image.start(volume_for(image, name, tavily), port, arguments, **env)

        web, worker, beat = map(start, ("web", "worker", "beat"))  # at once, on an empty database
        web.wait_until_up()
        env = services["web"]["environment"]

        assert search(web, env["BOWEN_TOKEN"]).json()["provider"] == "tavily"
        eventually(lambda: tavily.checks)
        assert web.http.get("/status", headers={"x-api-key": env["BOWEN_TOKEN"]}).json()["status"] == "ok"
        login = web.http.get("/admin/", follow_redirects=True)
        assert submit(web.http, login, username="admin", password=env["BOWEN_ADMIN_PASSWORD"]).url.path == "/admin/"
        [job] = yaml.safe_load((DOCKER / "prometheus/prometheus.yml").read_text())["scrape_configs"]
        [target] = job["static_configs"][0]["targets"]
        metrics = httpx.get(f"{web.monitor_url}/metrics", headers={"host": target}, trust_env=False)
        assert 'bowen_search_total{provider="tavily"} 1.0' in metrics.text
        assert [each.stop() for each in (web, worker, beat)] == [0, 0, 0]
        assert not any("Traceback" in each.log for each in (web, worker, beat))

"""Pages are parsed outside the web process, however Bowen is started."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psutil
import pytest

from bowen.demo.simulators.pdf import write_pdf
from tests.providers.direct.site import Site, article
from tests.support.replies import INITIALIZED, initialize, tool_call
from tests.support.services import eventually

pytestmark = pytest.mark.processes

TOKEN = "a-token-for-reading-pages"


def over_rest(url):
    def extract(urls):
        with httpx.Client(headers={"authorization": TOKEN}, timeout=60, trust_env=False) as http:
            return http.post(f"{url}/api/v1/extract", json={"urls": urls}).text

    return extract


@contextmanager
def started(install, *command, **options):
    with subprocess.Popen(
        command, env=install.env, cwd=install.folder, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serve(install):
    server = install.serve()
    yield server.process, over_rest(server.url)


@contextmanager
def stdio(install):
    def send(message):
        print(json.dumps(message), file=process.stdin, flush=True)

    def extract(urls):
        send(tool_call({"urls": urls}, "extract"))
        return process.stdout.readline()

    with started(
        install, install.program, "stdio", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        send(initialize())
        process.stdout.readline()
        send(INITIALIZED)
        yield process, extract


@contextmanager
def uvicorn(install):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = sys.executable, "-m", "uvicorn", "--fd", str(listener.fileno()), "bowen.asgi:application"
        with started(install, *command, pass_fds=[listener.fileno()], stdout=subprocess.DEVNULL) as process:
            yield process, over_rest(f"http://127.0.0.1:{listener.getsockname()[1]}")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("start", [serve, stdio, uvicorn])
def test_workers_start_on_first_use_survive_a_crash_and_end_with_their_parent(install, start):
    install.env |= {"BOWEN_FETCH_ALLOW": "127.0.0.1", "BOWEN_TOKEN": TOKEN}
    with Site() as site, start(install) as (process, extract):

        def workers():
            return list(filter(is_running, psutil.Process(process.pid).children(recursive=True)))

        assert "HTTP 404" in extract([f"{site.url}/missing"])
        assert not workers()

        assert "Kilns is the subject" in extract([site.add("/kilns", article("Kilns"))])
        [first] = workers()
        first.kill()
        eventually(lambda: not is_running(first))
        assert "Cone six" in extract([site.add("/cones.pdf", write_pdf(["Cone six"]), content_type="application/pdf")])

        [second] = workers()
        process.kill()
        eventually(lambda: not is_running(second))

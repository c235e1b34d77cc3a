"""`bowen.asgi` under a server that is not `bowen serve`."""

import sys
from contextlib import suppress

import httpx
import pytest

from tests.support.install import Server
from tests.support.services import eventually


@pytest.mark.parametrize("command", ["daphne --unix-socket", "uvicorn --uds"])
def test_a_failed_start_is_tried_again_and_a_stop_saves_the_usage(install, command):
    install.add("tavily")
    headers = {"x-api-key": install.run("token", "app").stdout.split()[0]}
    lock = install.home / "prepare.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()  # nothing can start while a folder is in the way of this file
    socket = str(install.folder / "s")
    arguments = [sys.executable, "-m", *command.split(), socket, "bowen.asgi:application"]
    install.servers.append(server := Server(arguments, install.env, install.folder, install.folder / "log"))

    with httpx.Client(transport=httpx.HTTPTransport(uds=socket), base_url="http://localhost", timeout=60) as http:

        def status():
            with suppress(httpx.ConnectError):
                return http.post("/api/v1/search", json={"query": "tides"}, headers=headers).status_code

        assert eventually(status, 60) == 500
        lock.rmdir()
        assert status() == 200
    server.stop()
    assert install.sql("SELECT used FROM bowen_balancer_usage WHERE scope LIKE 'credits:%'") == [(1_000_000,)]

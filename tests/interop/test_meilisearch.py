"""The preset against a real Meilisearch."""

import shutil
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.support.services import eventually, free_port

pytestmark = pytest.mark.interop

KEY = "a-master-key-for-tests-only"
PAGES = [
    {"id": n, "title": f"Firing {n}", "url": f"https://wiki.example/{n}", "content": f"The kiln reached cone {n}."}
    for n in range(30)
] + [{"id": 30, "title": "釉料", "url": "https://wiki.example/釉", "content": "青瓷 釉料", "published": "2026-03-02"}]


@pytest.fixture
def meilisearch(tmp_path):
    program, address = shutil.which("meilisearch"), f"127.0.0.1:{free_port()}"
    assert program, "This test needs meilisearch on PATH. `.ci/run` shows how to install it."
    command = [program, "--http-addr", address, "--master-key", KEY, "--no-analytics", "--log-level", "ERROR"]
    http = httpx.Client(base_url=f"http://{address}", headers={"Authorization": f"Bearer {KEY}"}, trust_env=False)

    def is_up():
        with suppress(httpx.TransportError):
            return http.get("/health").is_success

    with http, subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(is_up)
            task = http.post("/indexes/wiki/documents", json=PAGES).json()["taskUid"]
            eventually(lambda: http.get(f"/tasks/{task}").json()["status"] == "succeeded")
            yield f"http://{address}"
        finally:
            server.kill()


def test_it_is_searched_paged_and_its_errors_are_understood(install, meilisearch):
    source = {"kind": "meilisearch", "base_url": meilisearch}
    install.config["providers"] = {
        "wiki": source | {"options": {"index": "wiki"}},
        "typo": source | {"options": {"index": "wikki"}, "priority": 1},
    }
    install.write_config()
    server = install.serve(WIKI_API_KEYS=f"a-key-that-was-revoked,{KEY}", TYPO_API_KEY=KEY)

    def search(query, provider="wiki", **fields):
        return server.search(query, providers=[provider], fallback=False, **fields).json()

    pages = [search("kiln", page=number, max_results=10)["results"] for number in (1, 2, 3)]
    assert {result["url"] for each in pages for result in each} == {page["url"] for page in PAGES[:30]}
    [glaze] = search("釉料")["results"]
    assert (glaze["title"], glaze["snippet"], glaze["published"]) == ("釉料", "青瓷 釉料", "2026-03-02")
    assert search('zzzz "( AND')["results"] == []
    assert "wikki" in str(search("kiln", "typo")["error"])

    def has_rejected_the_revoked_key():
        assert search("kiln", cache=False)["results"]  # keys are drawn at random
        return ("invalid",) in install.sql("SELECT standing FROM bowen_balancer_breaker")

    eventually(has_rejected_the_revoked_key)

"""A crawl that runs as a job on one node, as the other nodes see it."""

import signal

import pytest

from tests.support.fleet import new_fleet
from tests.support.services import eventually

pytestmark = pytest.mark.fleet


def test_a_crawl_is_its_clients_on_every_node_and_fails_with_its_own(tmp_path):
    with new_fleet(tmp_path) as fleet:
        tavily = fleet.add("tavily", timeout=120)
        own, other = ({"x-api-key": fleet.run("token", name).stdout.strip()} for name in ("own", "other"))
        one, two = fleet.node(), fleet.node()

        def start():
            fields = {"url": "https://clay.example/", "limit": 3, "providers": ["tavily"], "fallback": False}
            return "/v2/crawl/" + one.http.post("/v2/crawl", json=fields, headers=own).json()["id"]

        def polled(job):
            return two.http.get(job, headers=own).json()

        quick = start()
        eventually(lambda: polled(quick)["status"] == "completed")
        assert [bool(page["markdown"]) for page in polled(quick)["data"]] == [True] * 3
        assert two.http.get(quick, headers=other).status_code == 404

        tavily.behaviour.latency = 100
        cancelled, lost = start(), start()
        assert two.http.delete(cancelled, headers=own).json()["status"] == "cancelled"
        eventually(lambda: ("firecrawl", "cancelled") in fleet.audit())
        assert polled(lost)["status"] == "scraping"

        one.stop(signal.SIGKILL)
        eventually(lambda: polled(lost)["status"] == "failed", 60)
        assert "node that ran this crawl stopped" in polled(lost)["error"]
        assert polled(quick)["completed"] == 3

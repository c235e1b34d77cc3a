"""What the cache puts in Redis, where it is unencrypted, and for how long."""

import pytest
import redis

from tests.providers.direct.site import Site, article
from tests.support.credentials import bearer
from tests.support.fleet import new_fleet

pytestmark = pytest.mark.fleet


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with new_fleet(tmp_path_factory.mktemp("fleet")) as fleet:
        fleet.add("tavily")
        fleet.add("brave", name="wiki", private=True)
        fleet.config["clients"] = {"anonymous": {"private_providers": ["wiki"]}}
        fleet.write_config()
        fleet.admin = bearer(fleet.run("token", "ops", "--admin").stdout.strip())
        fleet.server = fleet.node(BOWEN_FETCH_ALLOW="127.0.0.1")
        yield fleet


@pytest.fixture
def lifetimes(fleet):
    """Gives the seconds left of each entry in Redis, which starts with none."""
    with redis.Redis.from_url(fleet.redis.url) as client:
        set_privacy(fleet, "full")
        fleet.server.http.post("/admin/cache/clear", headers=fleet.admin).raise_for_status()
        catch_up(fleet)
        yield lambda: [client.ttl(key) for key in client.scan_iter("bowen:search:*", _type="string")]


def catch_up(fleet):
    fleet.server.http.get("/status", headers=bearer("wrong"))  # refused only after a fresh look at the database


def set_privacy(fleet, privacy):
    changed = fleet.server.http.patch("/api/v1/settings", json={"audit": {"privacy": privacy}}, headers=fleet.admin)
    changed.raise_for_status()
    catch_up(fleet)


def test_a_private_providers_results_stay_in_the_process(fleet, lifetimes):
    replies = [fleet.server.search("heron", providers=["wiki"], page=2).json() for _ in range(2)]
    assert (replies[1]["cached"], lifetimes()) == (True, [])


def test_a_page_at_a_private_address_stays_in_the_process(fleet, lifetimes):
    with Site() as site:
        reply = fleet.server.http.post("/api/v1/extract", json={"urls": [site.add("/kilns", article("Kilns"))]})
    assert ("Kilns is the subject" in reply.text, lifetimes()) == (True, [])


@pytest.mark.parametrize(("privacy", "outlasts_ttl"), [("full", True), ("none", False)])
def test_only_full_privacy_keeps_an_entry_past_the_ttl(fleet, lifetimes, privacy, outlasts_ttl):
    set_privacy(fleet, privacy)
    fleet.server.search("tides").raise_for_status()
    assert [seconds > 300 for seconds in lifetimes()] == [outlasts_ttl]


def test_leaving_full_privacy_deletes_what_redis_holds(fleet, lifetimes):
    fleet.server.search("tides").raise_for_status()
    before = len(lifetimes())
    set_privacy(fleet, "none")
    assert (before, lifetimes()) == (1, [])

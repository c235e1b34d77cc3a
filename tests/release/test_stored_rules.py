"""Teams, people, policies, seals and sinks, as a release stored them, go on doing their jobs."""

import json

import pytest

from tests.release.formats import SINCE_2, bearer, stored
from tests.release.upgrade import upgrade
from tests.release.upstreams import key

pytestmark = [pytest.mark.processes, pytest.mark.database]


@pytest.fixture(scope="module", params=SINCE_2, ids=lambda folder: folder.name)
def upgraded(request, tmp_path_factory):
    with upgrade(request.param, tmp_path_factory.mktemp("upgraded")) as upgraded:
        yield upgraded


def token_of(upgraded, name):
    return json.loads(stored(upgraded.install, upgraded.folder, "tokens.json").read_text("utf-8"))[name]


def search_as(upgraded, token, provider="brave"):
    return upgraded.search("tides", provider, headers={"authorization": f"Bearer {token}"})


def newest_seal(upgraded):
    return max(upgraded.before["bowen_balancer_seal"], key=lambda seal: seal["number"])


def test_the_releases_seals_verify(upgraded):
    seal = newest_seal(upgraded)
    pinned = f"{seal['number']}:{seal['mac']}"
    assert "The audit is intact." in upgraded.install.run("audit", "verify", "--seal", pinned).stdout


def test_a_change_to_a_row_that_the_release_sealed_is_found(upgraded):
    rename = "UPDATE bowen_balancer_searchlog SET query = '{}' WHERE query = '{}'"
    upgraded.install.sql(rename.format("forged", "sea level"))
    done = upgraded.install.run("audit", "verify", check=False)
    upgraded.install.sql(rename.format("sea level", "forged"))

    assert "was changed" in done.stdout + done.stderr


def test_a_sink_goes_on_from_where_the_release_left_it(upgraded):
    upgraded.run_task("send_events")

    requests = upgraded.upstreams.sent_to("logs")
    events = [json.loads(line) for request in requests for line in request.body.splitlines()]
    assert min(event["number"] for event in events if event["type"] == "seal") == 2  # the release sent the first
    assert {request.headers["authorization"] for request in requests} == {"Bearer simulated"}
    assert upgraded.upstreams.sent_to("splunk")[-1].headers["authorization"] == "Splunk simulated"


@pytest.mark.parametrize(
    ("name", "status"),
    [("scientist personal", 200), ("guard access", 200), ("leaver personal", 401), ("leaver access", 401)],
)
def test_a_persons_token_does_what_it_did(upgraded, name, status):
    assert search_as(upgraded, token_of(upgraded, name)).status_code == status


def test_an_app_renews_its_token(upgraded):
    form = {"grant_type": "refresh_token", "client_id": "editor", "refresh_token": token_of(upgraded, "guard refresh")}
    renewed = upgraded.server.http.post("/oauth/token", data=form).raise_for_status().json()

    assert search_as(upgraded, renewed["access_token"]).status_code == 200


@pytest.mark.parametrize(("client", "status"), [("bench", 200), ("default", 403)])
def test_a_private_provider_serves_only_the_team_that_lists_it(upgraded, client, status):
    assert upgraded.search("handover", "wiki", client).status_code == status


def test_a_team_keeps_its_list_of_providers(upgraded):
    assert upgraded.search("tides", "almanac", "nightly").status_code == 403


@pytest.mark.parametrize(
    ("client", "query"),
    [
        ("default", "Project Falcon"),
        ("default", "osprey, kestrel"),
        ("bench", "猎鹰计划"),
        ("nightly", "heron"),
        ("daily", "albatross"),
    ],
)
def test_a_confidential_term_is_still_blocked(upgraded, client, query):
    assert upgraded.search(query, client=client).json()["error"]["code"] == "policy"


@pytest.mark.parametrize(
    "host", ["pastebin.example", "www.tabloid.example", "tabloid.example", "grossmarkt.example", "großmarkt.example"]
)
def test_a_blocked_domain_is_still_blocked(upgraded, host):
    reply = upgraded.server.http.post("/api/v1/extract", json={"urls": [f"https://{host}/"]}, headers=bearer("default"))
    assert reply.json()["error"]["code"] == "policy"


def test_the_rankers_stored_key_is_sent(upgraded):
    upgraded.change("settings", ranking={"price": 0})  # the upgrade's step, since a budget applies
    upgraded.search("tides", rerank=True).raise_for_status()
    assert upgraded.upstreams.sent_to("rerank")[-1].headers["authorization"] == f"Bearer {key('rerank')}"


def test_a_teams_budget_goes_on_from_the_stored_spending(upgraded):
    statuses = {name: upgraded.search("tides", name, "bench").status_code for name in ("brave", "almanac")}
    assert statuses == {"brave": 200, "almanac": 429}  # the budget is $1.25, and the second may cost $0.75

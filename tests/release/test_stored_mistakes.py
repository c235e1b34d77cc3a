"""Format 2 holds settings that its release took and today's rules refuse. Each is kept, fails safe, and is shown."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.proxies.admin_browser import log_in
from tests.release.formats import FORMATS, bearer
from tests.release.upgrade import upgrade

pytestmark = [pytest.mark.processes, pytest.mark.database]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with upgrade(FORMATS[1], tmp_path_factory.mktemp("upgraded")) as upgraded:
        yield upgraded


@pytest.fixture(scope="module")
def dashboard(upgraded):
    return LexborHTMLParser(log_in(upgraded.server.http).text).body.text()


@pytest.mark.parametrize(
    "words",
    [
        "policy.personal-data: unknown field. The nearest known field is personal_data.",
        "teams.support.monthly_buget: unknown field. The nearest known field is monthly_budget.",
        "“chronicle” has no ending",
        "“herald” has no ending",
        "Scene internal lists only private providers",
    ],
)
def test_the_dashboard_names_the_mistake(dashboard, words):
    assert words in dashboard


def test_the_bad_provider_entry_is_named_at_the_start(upgraded):
    assert "providers.perplexity.monthly_limit" in upgraded.server.log


def test_the_status_has_a_fault_for_the_file(upgraded):
    faults = upgraded.server.http.get("/status", headers=bearer("ops")).json()["faults"]
    assert "file_mistakes" in [fault["kind"] for fault in faults]


def test_the_same_file_starts_again(upgraded):
    assert upgraded.install.serve().http.get("/ready").status_code == 200


def test_a_provider_whose_private_is_misspelt_gets_no_query(upgraded):
    assert upgraded.search("tides", "handbook").status_code == 403
    assert upgraded.upstreams.sent_to("handbook") == []


def test_a_scene_of_only_a_private_provider_sends_its_query_nowhere(upgraded):
    sent_before = len(upgraded.upstreams.requests)

    assert upgraded.search("the rota", None, mode="smart", scene="internal").is_error
    assert upgraded.upstreams.requests[sent_before:] == []


def test_the_first_start_names_the_providers_that_need_a_price(upgraded):
    assert "no price: main-gateway, ranking.price, serpapi, tavily_mcp." in upgraded.server.log


def test_a_provider_with_no_price_gets_no_query_under_the_budget(upgraded):
    assert "no price is set: serpapi" in upgraded.search("tides", "serpapi").json()["error"]["message"]
    assert upgraded.upstreams.sent_to("serpapi") == []


def test_the_remote_ranker_sees_nothing_of_a_private_provider(upgraded):
    upgraded.change("settings", ranking={"price": 0})

    upgraded.search("handover", "wiki", "bench", rerank=True).raise_for_status()

    assert upgraded.upstreams.sent_to("rerank") == []


def test_a_row_with_a_kept_mistake_can_still_be_changed(upgraded):
    upgraded.change("policies/daily", secrets="block")
    assert upgraded.read("policies/daily")["blocked_domains"] == ["herald"]

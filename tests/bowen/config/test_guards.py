"""Leaving a guard out of the YAML file never loosens it."""

from contextlib import suppress

import pytest

from balancer.core.callers import hash_token
from balancer.models import Alert, AuditSettings, Client, PolicySettings, RankingSettings, RoutingSettings, Sink, Team
from bowen.config.errors import SettingsError
from providers.models import Provider

pytestmark = pytest.mark.django_db


def tavily():
    return Provider.objects.get(name="tavily")


SINK = "audit:\n  sinks:\n  - kind: splunk_hec\n    url: http://a.example\n    "
# The lines above a guard, the guard's name and value, its row, and its value there when set and when lifted.
CASES = [
    ("providers:\n  tavily:\n    ", "private", "true", tavily, True, False),
    ("providers:\n  tavily:\n    ", "enabled", "false", tavily, False, True),
    ("providers:\n  tavily:\n    ", "base_url", "http://relay.example", tavily, "http://relay.example", ""),
    ("providers:\n  tavily:\n    ", "monthly_limit", "5", tavily, 5, None),
    ("balancer:\n  ", "monthly_budget", "5", RoutingSettings.load, 5, None),
    ("audit:\n  ", "privacy", "none", AuditSettings.load, "none", "full"),
    ("policy:\n  ", "blocked_domains", "[a.example]", PolicySettings.load, ["a.example"], []),
    ("ranking:\n  ", "key", "rank-0123", RankingSettings.load, "rank-0123", ""),
    ("teams:\n  lab:\n    ", "monthly_budget", "5", lambda: Team.objects.get(), 5, None),
    ("clients:\n  bot:\n    ", "enabled", "false", lambda: Client.objects.get(), False, True),
    ("clients:\n  bot:\n    ", "rate_limit", "1/s", lambda: Client.objects.get(), "1/s", ""),
    (SINK, "token", "t", lambda: Sink.objects.get(), "t", ""),
]
each_guard = pytest.mark.parametrize(
    ("above", "name", "written", "row", "held", "lifted"), CASES, ids=[case[1] for case in CASES]
)


@each_guard
@pytest.mark.parametrize("line", ["", "{}:", '{}: ""'], ids=["no line", "blank", "empty quotes"])
def test_a_guard_that_is_left_out_holds(load, above, name, written, row, held, lifted, line):
    load(f"{above}{name}: {written}\n")
    for _ in range(2):
        load(f"{above}{line.format(name)}\n")
    assert getattr(row(), name) == held


@each_guard
def test_null_lifts_a_guard(load, above, name, written, row, held, lifted):
    load(f"{above}{name}: {written}\n")
    load(f"{above}\n")
    load(f"{above}{name}: null\n")
    assert getattr(row(), name) == lifted


def test_a_guard_that_is_left_out_alerts_once(load):
    load("balancer: {monthly_budget: 5}")
    for _ in range(2):
        load("balancer:")
    assert "balancer.monthly_budget" in Alert.objects.get().detail


def test_a_permission_that_is_left_out_ends(load):
    load("policy: {secrets: off}\nranking: {trusted: true}")
    load("policy:")
    assert (PolicySettings.load().secrets, RankingSettings.load().trusted) == ("redact", False)


def test_a_key_that_was_left_out_does_not_follow_the_file_to_a_new_host(load):
    load("ranking: {url: 'http://a.example', key: rank-0123}")
    load("ranking: {url: 'http://a.example'}")
    load("ranking: {url: 'http://b.example'}")
    assert RankingSettings.load().key == ""


def test_a_sinks_token_that_is_left_out_does_not_follow_it_to_a_new_host(load):
    load("audit: {sinks: [{name: siem, kind: splunk_hec, url: 'http://a.example', token: t}]}")
    load("audit: {sinks: [{name: siem, kind: splunk_hec, url: 'http://b.example'}]}")
    assert Sink.objects.get().token == ""


def test_a_new_kind_does_not_inherit_the_options_of_the_old(load):
    load("providers: {ours: {kind: llm, base_url: 'http://a.example', options: {models: m}}}")
    load("providers: {ours: {kind: searxng, base_url: 'http://a.example'}}")
    assert Provider.objects.get(name="ours").options == {}


WIKI = "providers:\n  wiki: {kind: searxng, base_url: 'http://wiki.example', private: true}\n"
BOT = f"{WIKI}clients:\n  bot:\n    private_providers: [wiki]\n"
ON_THE_WIKI = f"{BOT}    defaults:\n      max_results: 3\n      providers: [wiki]\n"


@pytest.mark.parametrize("cut", [BOT, ON_THE_WIKI.removesuffix("      providers: [wiki]\n")], ids=["before", "within"])
def test_a_cut_does_not_send_a_clients_queries_past_its_default_provider(load, cut):
    load(ON_THE_WIKI)
    with suppress(SettingsError):
        load(cut)
    assert Client.objects.get().defaults["providers"] == ["wiki"]


@pytest.mark.parametrize(("first", "then"), [("{max_results: 3}", ""), ("{providers: [wiki]}", "null")])
def test_default_fields_go_if_they_restrict_nothing_or_are_lifted(load, first, then):
    load(f"{BOT}    defaults: {first}\n")
    load(f"{BOT}    defaults: {then}\n")
    assert Client.objects.get().defaults == {}


OPS = "clients:\n  ops:\n"
ADMIN = f"{OPS}    is_admin: true\n"


def test_an_admins_token_outlasts_a_file_that_lacked_the_line(load):
    load(ADMIN)
    token = Client.objects.get().issue_token()
    load(OPS)
    assert not Client.objects.get().is_admin
    load(ADMIN)
    assert Client.objects.filter(is_admin=True, token_hash=hash_token(token)).exists()


def test_a_token_that_was_made_while_the_line_was_gone_does_not_become_an_admins(load):
    load(ADMIN)
    Client.objects.get().issue_token()
    load(OPS)
    Client.objects.get().issue_token()
    load(ADMIN)
    assert Client.objects.get().token_hash == ""


def test_a_token_does_not_outlast_a_written_demotion(load):
    load(ADMIN)
    Client.objects.get().issue_token()
    load(ADMIN.replace("true", "false"))
    load(ADMIN)
    assert Client.objects.get().token_hash == ""

"""A settings file that an interrupted save has cut short."""

import re
from contextlib import suppress
from datetime import timedelta

import pytest
import yaml
from django.db import transaction
from django.utils import timezone

from balancer.backoffice.erase import apply_retention
from balancer.models import (
    Alert,
    AuditSettings,
    Client,
    ClientPolicy,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    SearchLog,
    SignInSettings,
    Sink,
    Team,
)
from bowen.config.errors import SettingsError
from providers.models import ApiKey, Provider
from tests.support.audit_rows import store

pytestmark = pytest.mark.django_db

KEYS = {"TAVILY_API_KEY": "tvly-one-0123456789abcdefghijklm", "WIKI_API_KEY": "wiki-0123456789"}
FULL = """\
providers:
  duckduckgo:
    enabled: false
  tavily:
    base_url: https://relay.example.com/v1
    proxy: http://proxy.example:3128
    rate_limit: 10/15s
    monthly_limit: 1000
    price: 0.008
  wiki:
    kind: meilisearch
    base_url: http://wiki.example:7700
    options:
      index: pages
    private: true
balancer:
  monthly_budget: 250
ranking:
  url: https://rank.example.com/rerank
  key: rank-key-0123
audit:
  retention_days: 365
  privacy: none
  sinks:
    - kind: splunk_hec
      url: https://siem.example.com
      name: siem
      token: hec-0123
    - kind: http
      headers:
        X-Key: log-0123
        X-Org: ours
      url: https://log.example.com
policy:
  secrets: block
  terms:
    - match: project falcon
      action: redact
    - pattern: PRJ-[0-9]+
    - match: 鱼鹰计划
  blocked_domains:
    - paste.example.com
    - leak.example.org
teams:
  lab:
    monthly_budget: 20
    allowed_providers: tavily, wiki
    own_cache: true
    member_limits:
      daily_limit: 50
clients:
  bot:
    team: lab
    token_file: token
    expires_at: 2040-01-01T12:00:00+08:00
    operations: [search]
    policy:
      allowed_domains:
        - docs.example.com
  old:
    run_limit: 10
    enabled: false
sso:
  password_login: superusers
  teams:
    chemists: lab
    potters: lab
"""
LIMITS = ("monthly_limit", "monthly_budget", "daily_limit", "member_daily_limit", "run_limit", "expires_at")
RULES = ("secrets", "blocked_domains", "allowed_domains")


def values(model, *names):
    return {(model.__name__, row.pk, name): getattr(row, name) for row in model.objects.all() for name in names}


def protections():
    """All that FULL sets to protect something. It is listed apart from Bowen's own list, so that a gap there shows."""
    return {
        **values(Provider, "kind", "base_url", "proxy", "rate_limit", "monthly_limit", "price", "options", "private"),
        **values(ApiKey, "secret", "enabled"),
        **values(RoutingSettings, "monthly_budget"),
        **values(RankingSettings, "url", "key"),
        **values(AuditSettings, "retention_days", "privacy"),
        **values(Sink, "url", "token", "headers"),
        **values(PolicySettings, *RULES, "terms"),
        **values(ClientPolicy, *RULES),
        **values(Team, "monthly_budget", "allowed_providers", "own_cache", "member_daily_limit"),
        **values(Client, "team_id", "token_hash", "expires_at", "operations", "run_limit"),
        **values(SignInSettings, "password_login", "teams"),
        ("", 0, "switched on"): [
            Provider.objects.get(name="duckduckgo").enabled,
            Client.objects.get(name="old").enabled,
        ],
    }


def is_as_strict(name, before, after):
    if name in LIMITS and before is not None:
        return after is not None and after <= before
    if name == "allowed_providers":
        return bool(after) and set(after) <= set(before)
    return after == before


def lapses(before):
    after = protections()
    kept = (key for key in before.keys() & after.keys() if is_as_strict(key[2], before[key], after[key]))
    return {key: after.get(key) for key in (before.keys() | after.keys()).difference(kept)}


def cuts_that_parse(content):
    """The cuts at every byte, less those that are no YAML, or that read the same as the one before."""
    last = None
    for length in range(len(content)):
        with suppress(yaml.YAMLError):
            if (read := (yaml.load(content[:length], yaml.CBaseLoader), content[length - 1 : length] == b"\n")) != last:
                last = read
                yield content[:length]


def old_search(days):
    store(at=timezone.now() - timedelta(days=days))


@pytest.fixture
def imported(load, tmp_path):
    (tmp_path / "token").write_text("bw-0123456789abcdefghij")
    assert load(FULL, **KEYS) == []
    return protections()


def test_no_cut_takes_a_guard_away_or_loses_a_key(load, imported):
    accepted = 0
    for cut in cuts_that_parse(FULL.encode()):
        with suppress(SettingsError), transaction.atomic():
            load(cut, **KEYS)
            accepted += 1
            assert lapses(imported) == {}, cut[-60:]
            transaction.set_rollback(True)
    assert accepted > FULL.count("\n")


def test_a_file_that_is_reloaded_as_it_grows_never_lapses(load, imported):
    old_search(days=100)
    line_ends = [match.end() for match in re.finditer("\n", FULL)]
    for cut in (FULL[: end - short] for end in line_ends for short in (2, 0)):
        with suppress(SettingsError):
            load(cut, **KEYS)
            assert lapses(imported) == {}, cut[-60:]
    apply_retention()
    load(FULL, **KEYS)

    assert protections() == imported
    assert SearchLog.objects.count() == 1


def test_the_whole_file_switches_on_again_what_a_cut_switched_off(load, imported):
    load("providers:\n", **KEYS)
    load(FULL, **KEYS)
    rows = [Provider.objects.get(name="wiki"), Client.objects.get(name="bot"), *Sink.objects.all()]
    assert [row.enabled for row in rows] == [True] * 4


def test_a_cut_does_not_hand_every_query_to_the_keyless_engines(load, settings):
    settings.BOWEN_KEYLESS = "auto"
    load("providers:\n  home: {kind: searxng, base_url: 'http://home.example'}\n")
    with pytest.raises(SettingsError, match="enabled: false"):
        load("providers:\n")


def test_a_cut_address_is_refused_even_after_an_edit_in_the_admin(load):
    load("ranking:\n  url: https://rank.example.com\n")
    RankingSettings.objects.update(url="https://other.example")
    with pytest.raises(SettingsError, match=r"line 2, ranking\.url: .* cut short"):
        load("ranking:\n  url: https://rank.example.co")


TERMS = "policy:\n  terms:\n  - match: osprey\n  - match: kestrel\n"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (TERMS.replace("  - match: osprey\n", ""), ["kestrel"]),
        (TERMS.replace("kestrel", "merlin"), ["osprey", "merlin"]),
        (TERMS.replace("  - match: kestrel", "..."), ["osprey"]),
        (TERMS.replace("- match: kestrel", "secrets: block"), ["osprey"]),
        ("policy:\n  terms: [{match: osprey}]", ["osprey"]),
    ],
    ids=["from the middle", "replaced", "before the end mark", "before another field", "in brackets"],
)
def test_an_entry_can_leave_a_list_that_is_plainly_whole(load, text, left):
    load(TERMS)
    load(text)
    assert [term["match"] for term in PolicySettings.load().terms] == left


def test_a_file_needs_no_final_line_break_to_raise_a_budget(load):
    load("balancer:\n  monthly_budget: 50")
    load("balancer:\n  monthly_budget: 500")
    assert RoutingSettings.load().monthly_budget == 500


@pytest.fixture
def shortened(load):
    load("audit:\n  retention_days: 365\n")
    old_search(days=100)
    load("audit:\n  retention_days: 36\n")


def test_a_shorter_retention_deletes_nothing_for_a_day(shortened, monkeypatch):
    later = timezone.now() + timedelta(hours=23)
    monkeypatch.setattr(timezone, "now", lambda: later)
    apply_retention()
    assert SearchLog.objects.count() == 1


def test_a_shorter_retention_applies_after_a_day(shortened, monkeypatch):
    later = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: later)
    apply_retention()
    assert SearchLog.objects.count() == 0


def test_a_shorter_retention_alerts_at_once(shortened):
    assert "older than 36 days" in Alert.objects.get().detail


def test_a_first_retention_waits_too_if_there_are_rows(load):
    old_search(days=100)
    load("audit:\n  retention_days: 36\n")
    apply_retention()
    assert SearchLog.objects.count() == 1

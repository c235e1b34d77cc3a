import json

import pytest

from balancer.models import CacheSettings, Client, Revision, RoutingSettings
from bowen.config.errors import SettingsError
from providers.models import ApiKey, Provider

pytestmark = pytest.mark.django_db

ONE, TWO, THREE = (f"tvly-{word}-0123456789abcdefghijklm" for word in ("one", "two", "three"))


def provider(name="tavily"):
    return Provider.objects.get(name=name)


def keys():
    return {key.secret: key.enabled for key in ApiKey.objects.all()}


FILE = """\
providers:
  tavily:   # 主要
    timeout: 1m30s
    rate_limit: 1/s
    priority: 010
    proxy: http://me:hunter2@proxy.example:3128
    health_check: {interval: 2m, failure_threshold: 4}
  backup: {kind: brave, enabled: no}
balancer:
  strategy: weighted_round_robin
  hedge: {enabled: false}
  circuit_breaker: {cooldown: 500ms}
cache: {ttl: 90}
"""


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", "  \r\n").encode(),
        FILE.replace(" ", "\xa0").replace("brave", "Brave").encode(),
    ],
    ids=["clean", "byte-order mark", "utf-16", "crlf and trailing spaces", "pasted from a page"],
)
def test_the_file_reaches_the_database_however_it_was_saved(load, saved):
    assert load(saved) == []

    tavily, routing = provider(), RoutingSettings.load()
    assert (tavily.timeout, tavily.rate_limit, tavily.priority) == (90, "1/s", 10)
    assert (tavily.check_interval, tavily.check_failure_threshold) == (120, 4)
    assert "hunter2" in tavily.proxy and "hunter2" not in str(list(Provider.objects.values()))
    assert (provider("backup").kind, provider("backup").enabled) == ("brave", False)
    assert (routing.hedge_enabled, routing.cooldown, routing.retry_count, CacheSettings.load().ttl) == (
        False,
        0.5,
        2,
        90,
    )


def test_an_edit_in_the_admin_survives_until_the_file_changes_that_field(load):
    load("providers: {tavily: {priority: 1, weight: 2}}")
    Provider.objects.filter(name="tavily").update(priority=7, weight=7)

    load("providers: {tavily: {priority: 1, weight: 3}}")

    assert (provider().priority, provider().weight) == (7, 3)


def test_an_import_that_changes_nothing_writes_nothing(load):
    load(FILE, TAVILY_API_KEYS=ONE, BOWEN_TOKEN="t0ken")
    before = list(Revision.objects.values_list())

    load(FILE, TAVILY_API_KEYS=ONE, BOWEN_TOKEN="t0ken")

    assert list(Revision.objects.values_list()) == before
    assert Client.objects.get().name == "default"


def test_what_leaves_the_file_goes_back_to_its_default_but_keys_stay_with_their_address(load):
    load("providers: {tavily: {base_url: 'http://relay.example', weight: 3}, backup: {kind: brave}}\ncache: {ttl: 1s}")

    load("")
    assert provider().weight == 3
    load("# nothing is set")

    assert (provider().weight, provider().base_url, CacheSettings.load().ttl) == (1, "http://relay.example", 300)
    assert not provider("backup").enabled
    load("providers: {backup: {kind: brave}}")
    assert provider("backup").enabled


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cache:\n  ttl: soon", "line 2, cache.ttl: write a duration"),
        ("cache: {ttl: 1m}\nbalancer:\n  retry_count: 99", "line 3, balancer.retry_count: Ensure"),
        ("cache:\n\tttl: 5m", "line 2: not valid YAML: indent with spaces"),
        ("cache:\n  redis: {password: 'hunter2}", "line 2: not valid YAML"),
        ("cache:\n  ttl: 1m\n  ttl: 2m", "line 2, cache.ttl: is set again on line 3"),
        ("cache:\n  ttl：5m", "line 1, cache: expected `name: value` lines"),
        ("server: {port: 99999}", "line 1, server.port"),
        ("- a", "expected `name: value` lines"),
        ("# 缓存".encode("gbk"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_names_its_line_and_changes_nothing(load, text, message):
    load("cache: {ttl: 7s}")

    with pytest.raises(SettingsError) as caught:
        load(text)

    assert message in str(caught.value) and "hunter2" not in str(caught.value)
    assert CacheSettings.load().ttl == 7


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("base_url: relay.example", "line 3, providers.tavily.base_url"),
        ("rate_limit: fast", "line 3, providers.tavily.rate_limit"),
        ("timeout: [1]", "line 3, providers.tavily.timeout"),
        ("proxy: hunter2@proxy.example", "line 3, providers.tavily.proxy"),
        ("options: {model: x}\n    kind: llm\n    base_url: http://llm.example", "line 3, providers.tavily.options"),
        ("kind: altavista", "line 3, providers.tavily.kind"),
    ],
)
def test_a_bad_provider_stops_the_import_before_its_keys_go_anywhere(load, entry, message):
    with pytest.raises(SettingsError) as caught:
        load(f"providers:\n  tavily:\n    {entry}\n  brave:\n", TAVILY_API_KEYS=ONE)

    assert message in str(caught.value) and "hunter2" not in str(caught.value)
    assert keys() == {}


def test_a_variable_makes_its_provider_and_a_deleted_key_stays_deleted(load):
    variables = {"TAVILY_API_KEYS": f'"{ONE}，{TWO}"\r', "TAVILY_API_KEY": THREE}
    load(**variables)
    assert keys() == {ONE: True, TWO: True, THREE: True}

    ApiKey.objects.order_by("pk").first().delete()
    load(**variables)
    assert keys() == {TWO: True, THREE: True}

    provider().delete()
    provider("duckduckgo").delete()
    load(**variables)
    assert not Provider.objects.filter(name__in=["tavily", "duckduckgo"])


def test_a_keyed_provider_may_have_a_free_tiers_name(load):
    load("providers:\n  tavily_free: {kind: tavily}\n", TAVILY_FREE_API_KEYS=ONE)
    row = provider("tavily_free")
    assert (row.kind, row.priority, row.merge_weight, keys()) == ("tavily", 0, 1, {ONE: True})


def test_such_a_provider_does_not_become_the_free_tier_when_its_entry_goes(load):
    load("providers:\n  tavily_free: {kind: tavily}\n")
    load("cache: {ttl: 90}")
    assert (provider("tavily_free").kind, provider("tavily_free").enabled) == ("tavily", False)


def test_only_the_server_switches_off_a_key_that_its_own_variable_dropped(load):
    load(TAVILY_API_KEYS=f"{ONE},{TWO}")
    load(TAVILY_API_KEYS=THREE, serving=False)
    load()
    assert keys() == {ONE: True, TWO: True, THREE: True}

    load(TAVILY_API_KEYS=ONE)
    assert keys() == {ONE: True, TWO: False, THREE: True}

    load(TAVILY_API_KEYS=f"{ONE},{TWO}")
    assert keys()[TWO]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_keys_json_loses_to_a_variable_and_placeholders_are_unset(load, encoding):
    entries = {"tavily": ONE, "Brave": " BSA-key ", "exa": "YOUR_EXA_API_KEY_HERE", "firecrawl": None}

    assert load(keys=json.dumps(entries, indent=2).replace("\n", "\r\n").encode(encoding), TAVILY_API_KEY=TWO) == []

    assert keys() == {TWO: True, "BSA-key": True}
    assert not Provider.objects.filter(name="exa")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{{\n"tavily": "{ONE}",\n}}', "not valid JSON"),
        (f'["{ONE}"]', "must look like"),
        (f'{{"exa": "a", "exa": "{ONE}"}}', "given twice"),
    ],
)
def test_a_bad_keys_json_names_the_cause_and_no_key(load, text, message):
    with pytest.raises(SettingsError, match=message) as caught:
        load(keys=text)

    assert ONE not in str(caught.value)


@pytest.mark.parametrize("key", ["thb-0123456789", "bw-0123456789"])
def test_a_relays_key_never_goes_to_tavily(load, key):
    (warning,) = load(TAVILY_API_KEY=key)

    assert "TAVILY_MCP_URL" in warning and key not in warning
    assert keys() == {}


def test_keys_wait_while_the_entry_that_names_their_address_is_bad(load):
    load(TAVILY_API_KEYS=ONE)

    with pytest.raises(SettingsError):
        load("providers: {tavily: {base_url: 'http://relay.example', rate_limit: 5}}", TAVILY_API_KEYS=TWO)

    assert keys() == {ONE: True}


def test_a_new_key_brings_a_deleted_provider_back_as_its_entry_describes_it(load):
    text = "providers: {tavily: {base_url: 'http://relay.example', monthly_limit: 50}}"
    load(text, TAVILY_API_KEYS=ONE)
    provider().delete()

    load(text, TAVILY_API_KEYS=f"{ONE},{TWO}")

    assert (provider().base_url, provider().monthly_limit, keys()) == ("http://relay.example", 50, {TWO: True})


def test_a_list_that_cannot_be_read_switches_no_key_off(load):
    load(TAVILY_API_KEYS=ONE, TAVILY_API_KEY=TWO)

    assert len(load(TAVILY_API_KEYS=f"{ONE},密钥", TAVILY_API_KEY=TWO)) == 1
    assert keys() == {ONE: True, TWO: True}

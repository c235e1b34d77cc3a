import json

import pytest

from balancer.models import Client
from bowen.config.desired_state import DesiredState
from bowen.config.errors import SettingsError
from bowen.config.upstream_variables import add_gateways, add_relay

GATEWAY = {"name": "My Gateway", "baseURL": "https://llm.example/v1", "apiKey": "sk-secret", "model": "m"}


def gateways(monkeypatch, *entries):
    monkeypatch.setenv("WEBSEARCH_CONFIG", json.dumps({"providers": entries}))
    add_gateways(desired := DesiredState(), serving=True)
    return desired


def relay(monkeypatch, url, key):
    monkeypatch.setenv("TAVILY_MCP_URL", url)
    monkeypatch.setenv("TAVILY_API_KEY", key)
    add_relay(desired := DesiredState(), own_port=8123)
    return desired


def test_a_gateway_gets_the_usual_format_and_timeout(monkeypatch):
    desired = gateways(monkeypatch, GATEWAY)
    fields = {name: given.value for name, given in desired.providers["My-Gateway"].items()}
    assert (fields["kind"], fields["timeout"], fields["options"]) == ("llm", 90, {"models": ["m"], "format": "chat"})
    assert desired.keys["My-Gateway"].value == ["sk-secret"]


@pytest.mark.parametrize("change", [{"model": []}, {"format": "soap"}, {"apiKey": ""}, {"baseURL": None}, {}])
def test_a_bad_or_doubled_entry_is_skipped_with_a_warning(monkeypatch, change):
    desired = gateways(monkeypatch, GATEWAY, GATEWAY | change, "text", GATEWAY | {"name": "last"})
    assert list(desired.providers) == ["My-Gateway", "last"]
    assert ["skipped" in warning and "secret" not in warning for warning in desired.warnings] == [True, True]


@pytest.mark.parametrize("text", ["{'providers': []}", "[]"])
def test_a_variable_of_the_wrong_shape_is_named(monkeypatch, text):
    monkeypatch.setenv("WEBSEARCH_CONFIG", text)
    with pytest.raises(SettingsError, match="WEBSEARCH_CONFIG"):
        add_gateways(DesiredState(), serving=True)


def test_the_key_belongs_to_the_relay(db, monkeypatch):
    desired = relay(monkeypatch, "https://relay.example/api/mcp", "thb-123")
    assert {name: given.value for name, given in desired.keys.items()} == {"tavily_mcp": ["thb-123"]}


def test_bowen_does_not_take_itself_as_an_upstream(db, monkeypatch):
    token = Client.objects.create(name="script").issue_token()
    for url, key in {"http://localhost:8123/api/mcp": "thb-123", "https://alias.example/api/mcp": token}.items():
        desired = relay(monkeypatch, url, key)
        assert not desired.providers and "own address" in desired.warnings[0]

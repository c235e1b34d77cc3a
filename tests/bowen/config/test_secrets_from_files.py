import json

import pytest

from balancer.models import Client, RankingSettings
from bowen.config import environment
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import YamlFile, read_yaml
from providers.keys import split_keys
from providers.models import ApiKey

KEY = "tvly-" + "a1" * 16
PLACEHOLDERS = [
    "${TAVILY_API_KEY}",
    "${TAVILY_API_KEY:-}",
    "${env:TAVILY_API_KEY}",
    "${input:tavily-key}",
    "$TAVILY_API_KEY",
    "$env:TAVILY_API_KEY",
    "%TAVILY_API_KEY%",
    "{{ tavily_key }}",
    "${{ secrets.TAVILY }}",
    "{env:TAVILY_API_KEY}",
    "$(cat ~/.tavily)",
    "<your API key>",
    "your-api-key-here",
    "tvly-YOUR_API_KEY",
]


def stored_keys():
    return [key.secret for key in ApiKey.objects.all()]


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_is_unset_with_a_warning_and_the_good_key_is_used(db, monkeypatch, tmp_path, placeholder):
    (file := tmp_path / "keys.json").write_text(json.dumps({"tavily": KEY}))
    monkeypatch.setenv("BOWEN_KEYS_FILE", str(file))
    monkeypatch.setenv("TAVILY_API_KEY", placeholder)
    (warning,) = import_settings(YamlFile(), serving=True)
    assert (warning.startswith("TAVILY_API_KEY: a placeholder"), stored_keys()) == (True, [KEY])


@pytest.mark.parametrize("key", ["ab$CD_EF12", "$2b$12$abcdefghijklmnop", "a%B_C%d", "sk-yourself0key9", "x<y>z"])
def test_a_key_that_only_holds_such_signs_is_kept(key):
    assert split_keys(f"{key}, ${{OTHER}}") == [key]


def test_a_placeholder_never_becomes_a_token(db, monkeypatch):
    monkeypatch.setenv("BOWEN_TOKEN", "${BOWEN_TOKEN}")
    assert "BOWEN_TOKEN" in import_settings(YamlFile(), serving=True)[0]
    assert not Client.objects.exists()


@pytest.mark.parametrize("variable", ["TAVILY_API_KEY", "TAVILY_API_KEYS"])
def test_keys_are_read_from_a_file_as_windows_saves_it(db, monkeypatch, tmp_path, variable):
    (file := tmp_path / "key").write_bytes(f"{KEY}\r\n".encode("utf-8-sig"))
    monkeypatch.setenv(f"{variable}_FILE", str(file))
    assert (import_settings(YamlFile(), serving=True), stored_keys()) == ([], [KEY])


@pytest.mark.parametrize(
    "name",
    [
        *(f"BOWEN_{each}" for each in ("ADMIN_PASSWORD", "TOKEN", "SECRET_KEY", "ENCRYPTION_KEYS", "ALERT_URLS")),
        *(f"BOWEN_{each}" for each in ("DATABASE_URL", "REDIS_URL", "OIDC_CLIENT_SECRET")),
        *("MCP_WEB_SEARCH_REDIS_PASSWORD", "WEBSEARCH_CONFIG", "TAVILY_MCP_URL", "TAVILY_MCP_AUTH_HEADER"),
    ],
)
def test_every_secret_variable_has_a_file_which_must_exist_unless_the_variable_is_set(monkeypatch, tmp_path, name):
    monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(f"{name}_FILE", str(file := tmp_path / "secret"))
    with pytest.raises(SettingsError, match=f"{name}_FILE: .*secret cannot be read"):
        environment.text(name)
    file.write_text("from the file\n")
    assert environment.text(name) == "from the file"
    monkeypatch.setenv(name, "given")
    assert environment.text(name) == "given"


def test_any_value_of_the_yaml_file_can_come_from_a_file(db, tmp_path):
    (config := tmp_path / "bowen.yaml").write_text("ranking:\n  key: !file secrets/ranker\n")
    with pytest.raises(SettingsError, match=r"line 2: .*secrets/ranker cannot be read"):
        read_yaml(config)
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets/ranker").write_text(f"{KEY}\n")
    import_settings(read_yaml(config), serving=True)
    assert RankingSettings.load().key == KEY


def test_doctor_strict_fails_on_what_is_only_a_warning_otherwise(install):
    install.add("tavily")
    install.run("doctor", "--strict")
    install.env["BOWEN_TOKEN"] = "${TOKEN}"
    install.run("doctor")
    strict = install.run("doctor", "--strict", check=False)
    assert (strict.returncode, "a placeholder stands" in strict.stdout) == (1, True)

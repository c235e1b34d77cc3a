from pathlib import Path

import pytest
from kombu import Connection

from bowen.config import environment
from bowen.config.errors import SettingsError
from bowen.config.schema import Redis
from bowen.serving import celery


@pytest.mark.parametrize("sign", "/?#")
def test_a_url_with_a_raw_password_is_refused_without_quoting_it(monkeypatch, sign):
    monkeypatch.setenv("BOWEN_REDIS_URL", f"redis://:hunter2{sign}x@redis.example:6379/0")
    monkeypatch.setenv("BOWEN_DATABASE_URL", f"postgres://me:hunter2{sign}x@db.example/bowen")

    for read in (lambda: environment.redis_url(Redis()), lambda: environment.database(Path())):
        with pytest.raises(SettingsError, match="percent-encoded") as caught:
            read()
        assert "hunter2" not in str(caught.value) and caught.value.__context__ is None


def test_go_bowens_redis_variables_beat_the_file(monkeypatch):
    monkeypatch.setenv("MCP_WEB_SEARCH_REDIS_ENABLED", "true")
    monkeypatch.setenv("MCP_WEB_SEARCH_REDIS_PASSWORD", '"a/b"\r')

    assert environment.redis_url(Redis(addr="redis.example:1", db=2)) == "redis://:a%2Fb@redis.example:1/2"


def test_celery_verifies_a_redis_over_tls(settings):
    settings.BOWEN_REDIS_URL = "rediss://redis.example:6380/0"

    assert Connection(celery._broker()["broker_url"]).ssl["ssl_cert_reqs"].name == "CERT_REQUIRED"


def test_another_projects_variables_are_ignored(install):
    install.env |= {"CELERY_BROKER_URL": "redis://other.example", "DATABASE_URL": "postgres://other.example/db"}

    code = "from bowen.serving.celery import app, settings; print(app.conf.broker_url, settings.DATABASES)"

    assert "other.example" not in install.python(code)


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("https://Straße.example:443/bowen/", "https://xn--strae-oqa.example/bowen"),
        ("http://[0::1]:8080", "http://[::1]:8080"),
    ],
)
def test_the_public_address_is_kept_as_browsers_send_it(monkeypatch, typed, sent):
    monkeypatch.setenv("BOWEN_PUBLIC_URL", typed)
    assert environment.public_url() == sent


def test_allowed_hosts_are_kept_as_browsers_send_them(monkeypatch):
    monkeypatch.setenv("BOWEN_ALLOWED_HOSTS", ".Straße.example,*")
    assert environment.allowed_hosts() == [".xn--strae-oqa.example", "*"]


def test_allowed_origins_are_kept_as_browsers_send_them(monkeypatch):
    monkeypatch.setenv("BOWEN_ALLOWED_ORIGINS", "https://Straße.example/,vscode-webview://Abc,null")
    assert environment.allowed_origins() == {"https://xn--strae-oqa.example", "vscode-webview://Abc", "null"}

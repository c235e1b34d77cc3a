"""Holds the manual to the code."""

import json
import os
import re
import subprocess
from operator import attrgetter
from pathlib import Path

import pytest
from django.core.management import get_commands
from django.utils.module_loading import import_string
from pydantic import BaseModel

from balancer.core import faults, metrics
from balancer.core.errors import ErrorCode
from balancer.models import (
    AuditSettings,
    CacheSettings,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    SignInSettings,
)
from bowen.config.desired_state import HEALTH_CHECK, SECTIONS
from bowen.config.importer import import_settings
from bowen.config.schema import ProviderEntry, SettingsDocument
from bowen.config.yaml_file import read_yaml
from bowen.serving.celery import SCHEDULE, app
from mcpapi.tools.toolsets import TOOLSETS
from providers.models import ApiKey, Provider
from providers.units import parse_seconds
from tests.support.docs import commands, page
from tests.support.services import eventually
from tests.support.wheel import ROOT

PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    *sorted(file.relative_to(ROOT).as_posix() for file in ROOT.glob("docs/**/*.md")),
]
# Passed to child processes, or named in a snippet for another program.
NOT_SETTINGS = {
    "BOWEN_DEMO",
    "BOWEN_PAGE_RESOLVER",
    "BOWEN_PAGE_TRANSPORT",
    "BOWEN_OWN_PORT",
    "BOWEN_OWN_MONITOR",
    "BOWEN_CLIENT_TOKEN",
}


def leaves(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from leaves(type(field.default), f"{prefix}{name}.")
        elif name != "providers":
            yield prefix + name


def default_of(path):
    section, _, rest = path.partition(".")
    if rest in SECTIONS.get(section, ()):
        model = {
            "balancer": RoutingSettings,
            "cache": CacheSettings,
            "reading": RoutingSettings,
            "ranking": RankingSettings,
            "audit": AuditSettings,
            "policy": PolicySettings,
            "sso": SignInSettings,
        }[section]
        return getattr(model(), SECTIONS[section][rest])
    return (
        attrgetter(path)(SettingsDocument())
        if section in SettingsDocument.model_fields
        else getattr(Provider(), HEALTH_CHECK.get(path, path))
    )


def test_the_settings_page_lists_every_field_with_its_real_default():
    table = page("docs/reference/settings.md").split("## The YAML file")[1].split("## Commands")[0]
    documented = dict(re.findall(r"^\| `([\w.]+)` \| (?:`(.+?)`)?", table, re.MULTILINE))

    assert documented.keys() == {*leaves(SettingsDocument), *leaves(ProviderEntry)}
    for path, text in documented.items():
        default = default_of(path)
        if isinstance(default, int | float) and not isinstance(default, bool):
            assert parse_seconds(text) == default, path
        else:
            assert text.lower() == ("" if default in (None, {}, [], ()) else str(default).lower()), path


def test_the_settings_page_lists_every_variable_and_command():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "bowen").rglob("*.py"))
    text = page("docs/reference/settings.md")

    assert set(re.findall(r"BOWEN_[A-Z_]+", text)) == set(re.findall(r'"(BOWEN_[A-Z_]+)"', source)) - NOT_SETTINGS
    assert set(re.findall(r"^\| `bowen (\w+)", text, re.MULTILINE)) == {
        name for name, owner in get_commands().items() if owner == "bowen"
    }


def test_every_toolset_metric_and_fault_is_documented():
    for name, tools in TOOLSETS.items():
        assert f"| `{name}` | {', '.join(f'`{tool.name}`' for tool in tools)}" in page("docs/reference/mcp.md")
    for metric in metrics.registry().collect():
        assert not metric.name.startswith("bowen_") or f"`{metric.name}" in page("docs/reference/operations.md")
    assert [kind for kind in faults.Kind if f"| `{kind}` |" not in page("docs/reference/operations.md")] == []


def test_every_task_has_a_schedule():
    app.loader.import_default_modules()
    assert {name for name in app.tasks if name.startswith("bowen.")} == SCHEDULE.keys()


@pytest.mark.parametrize(
    ("row", "constant"),
    [
        ("A request body", "mcpapi.asgi.MAX_BODY_BYTES"),
        ("A query", "balancer.core.field_types.MAX_QUERY_CHARS"),
        ("A provider's reply", "providers.http.transport.MAX_REPLY_BYTES"),
        ("A page, unpacked", "providers.direct.body.MAX_PAGE_BYTES"),
        ("A PDF", "providers.direct.body.MAX_DOCUMENT_BYTES"),
        ("An office file or EPUB", "providers.direct.body.MAX_DOCUMENT_BYTES"),
        ("The XML of one", "pagetext.formats.office.MAX_XML_BYTES"),
        ("A feed", "pagetext.formats.feed.MAX_FEED_BYTES"),
        ("A PDF's pages", "pagetext.formats.pdf.MAX_LAYOUT_PAGES"),
        ("Connections", "bowen.serving.sockets.MAX_CONNECTIONS"),
        ("Requests waiting", "fairshare.request_queue.MAX_WAITING"),
        ("Bodies over", "mcpapi.entry.bodies.MAX_CLIENT_BYTES"),
        ("The same, with no token", "mcpapi.entry.bodies.MAX_STRANGER_BYTES"),
        ("Searches in flight", "balancer.limits.concurrency.MAX_SEARCHES"),
        ("`extract`, `crawl`", "balancer.limits.concurrency.MAX_READINGS"),
        ("SSE streams", "mcpapi.mcp.open_streams.MAX_STREAMS"),
        ("Unanswered SSE", "mcpapi.mcp.sse.MAX_UNANSWERED_BYTES"),
        ("Replies that", "bowen.serving.connections.MAX_UNSENT_BYTES"),
        ("Admin and management", "bowen.application.MAX_VIEWS_ADMITTED"),
        ("Pages asked for", "providers.direct.capacity.MAX_PAGES_ADMITTED"),
        ("Pages being fetched", "providers.direct.capacity.MAX_PAGES_OPEN"),
        ("Text and links", "providers.direct.capacity.MAX_TEXT_BYTES"),
        ("Refused calls", "balancer.audit.refusals.ROWS_A_MINUTE"),
        ("Log lines", "balancer.core.log_writer.MAX_LINES"),
    ],
)
def test_the_limits_page_has_the_real_bounds(row, constant):
    number, unit = re.search(
        rf"^\| {row}[^|]*\| ([\d,]*\d)( MiB)?", page("docs/reference/limits.md"), re.MULTILINE
    ).groups()
    assert int(number.replace(",", "")) * (2**20 if unit else 1) == import_string(constant)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_and_source_path_exists(name):
    text = page(name)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert ((ROOT / name).parent / target).exists(), target
    for path in re.findall(r"`((?:bowen|mcpapi|balancer|providers|pagetext|examples|docker)/[\w/.-]*)`", text):
        assert (ROOT / path).exists(), path


@pytest.mark.django_db
def test_the_examples_load_without_a_warning_and_add_no_key(monkeypatch):
    monkeypatch.setenv("BOWEN_KEYS_FILE", str(ROOT / "examples/keys.json"))
    for name, value in re.findall(r"^(\w+)=(.*)", page("examples/bowen.env"), re.MULTILINE):
        monkeypatch.setenv(name, value)

    assert import_settings(read_yaml(ROOT / "examples/config.yaml"), serving=True) == []
    assert (Provider.objects.get(name="brave").priority, ApiKey.objects.count()) == (1, 0)


def test_the_curl_examples_search(install):
    install.add("tavily")
    server = install.serve()
    examples = [
        block
        for name in ("README.md", "docs/reference/mcp.md", "docs/quick-start.zh.md")
        for block in commands(name)
        if block.startswith("curl")
    ]

    for example in examples:
        done = subprocess.run(
            ["sh", "-c", example.replace("http://127.0.0.1:8080", server.url)], env=install.env, capture_output=True
        )
        reply = json.loads(done.stdout)
        assert reply.get("result", {}).get("structuredContent", reply)["total_count"] == 5
    assert len(install.audit()) == len(examples) == 3


def test_the_tutorial_leads_to_a_key_a_cited_answer_and_the_audit(install):
    tavily = install.add("tavily", keys=0)
    server = install.serve()
    env = install.env | {"TAVILY_KEY": tavily.new_key(), "PATH": f"{Path(install.program).parent}:{os.defpath}"}

    def run(block):
        script = block.replace("http://127.0.0.1:8080", server.url)
        return subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True, check=True).stdout

    add_key, ask, with_a_token = commands("docs/getting-started.md")
    run(add_key)
    eventually(lambda: server.http.get("/ready").is_success)
    assert re.search(r"^\[1\] .* https://", json.loads(run(ask))["result"]["content"][0]["text"], re.MULTILINE)
    assert json.loads(run(with_a_token))["total_count"] == 5
    assert install.audit("client, operation") == [("anonymous", "context"), ("research-bot", "search")]


def test_every_error_code_has_its_row():
    rows = re.findall(r"^\| (`.*?`) \| \d", page("docs/reference/errors.md"), re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(rows))) == set(ErrorCode)


def test_every_status_that_an_error_is_raised_with_is_in_its_row():
    source = "".join(file.read_text("utf-8") for part in ("balancer", "mcpapi") for file in (ROOT / part).rglob("*.py"))
    raised = {
        (status, ErrorCode[name]) for status, name in re.findall(r"SearchError\(\s*(\d+),\s*ErrorCode\.(\w+)", source)
    }
    rows = page("docs/reference/errors.md").splitlines()
    assert len(raised) > 25
    assert [(status, code) for status, code in raised if not any(f"`{code}`" in r and status in r for r in rows)] == []

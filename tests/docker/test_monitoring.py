import json
import re
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from balancer.core.errors import ErrorCode
from tests.docker.files import DOCKER, tool
from tests.support.wheel import ROOT

pytestmark = pytest.mark.interop

RULES = yaml.safe_load((DOCKER / "prometheus/alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((DOCKER / "grafana/dashboards/bowen.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel["targets"]]
UNIT_TESTS = Path(__file__).with_name("alerts_test.yml")


def promtool(*arguments):
    done = subprocess.run([tool("promtool", "prometheus"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_configuration_and_its_rules_are_valid():
    assert f"{len(RULES)} rules found" in promtool("check", "config", DOCKER / "prometheus/prometheus.yml")


def test_each_alert_fires_when_it_should_and_none_on_a_healthy_node():
    promtool("test", "rules", UNIT_TESTS)
    docs = (ROOT / "docs/reference/metrics.md").read_text("utf-8")
    assert [rule["alert"] for rule in RULES if rule["alert"] not in UNIT_TESTS.read_text()] == []
    assert [rule["alert"] for rule in RULES if rule["alert"] not in docs] == []


def test_the_dashboards_queries_are_valid(tmp_path):
    rules = [
        {"record": f"panel:{number}", "expr": re.sub(r"\$__(rate_interval|range)", "5m", target["expr"])}
        for number, target in enumerate(TARGETS)
    ]
    (tmp_path / "panels.yml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    assert f"{len(TARGETS)} rules found" in promtool("check", "rules", tmp_path / "panels.yml")


def test_only_metrics_and_labels_that_bowen_exports_are_used(install):
    install.add("tavily").behaviour.fault = "outage"
    server = install.serve()
    assert server.search("tides").status_code == 502
    exported = {}
    for family in text_string_to_metric_families(httpx.get(f"{server.monitor_url}/metrics", trust_env=False).text):
        for sample in family.samples:
            exported.setdefault(sample.name, []).append(sample.labels)

    for user in (*RULES, *TARGETS):
        expr, text = user["expr"], user.get("legendFormat") or user["annotations"]["summary"]
        names = re.findall(r"\bbowen_\w+", expr)
        assert names or "up{" in expr
        assert set(names) <= exported.keys(), expr
        shown = re.findall(r"by \((\w+)\)", expr) + re.findall(r"\{\{(?: \$labels\.)?(\w+)", text)
        used = [(name, label) for name in names for label in shown] + re.findall(r"(bowen_\w+)\{(\w+)", expr)
        assert [(name, label) for name, label in used if label not in exported[name][0]] == []

    conditions = " ".join(rule["expr"] for rule in RULES)
    assert set(re.findall(r'part!?="(\w+)"', conditions)) <= {labels["part"] for labels in exported["bowen_degraded"]}
    # A reason is exported only once it has happened, so these are looked for among the error codes.
    reasons = "|".join(re.findall(r'reason=~?"([\w|]+)"', conditions)).split("|")
    assert exported["bowen_search_errors_total"][0]["reason"] in reasons
    assert set(reasons) - set(ErrorCode) == set()

"""The MCP conformance suite, in the scenarios that apply to a server with tools of its own and nothing else."""

import re

import pytest
import yaml

pytestmark = pytest.mark.interop

SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": [
        "tools-list",
        "dns-rebinding-protection",
        "server-sse-multiple-streams",
        "http-header-validation",
        "server-stateless",
        "caching",
    ],
}
# These call the suite's own fixture tools, or need prompts or resources. The suite fails if one starts to pass.
NOT_APPLICABLE = {
    "server-stateless": [
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
    ],
    "caching": [f"sep-2549-{what}-list-caching-hints" for what in ("prompts", "resources", "resources-templates")],
}


@pytest.mark.parametrize(
    ("revision", "scenario"), [(each, name) for each, names in SCENARIOS.items() for name in names]
)
def test_scenario(node, bowen, tmp_path, revision, scenario):
    baseline = tmp_path / "baseline.yml"
    baseline.write_text(
        yaml.safe_dump({"server": [f"{scenario}:{check}" for check in NOT_APPLICABLE.get(scenario, ())]})
    )
    where = ["--url", f"{bowen.url}/mcp", "--scenario", scenario, "--spec-version", revision]

    done = node.run("conformance", "server", *where, "--expected-failures", baseline)

    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert int(re.search(r"Passed: (\d+)/", done.stdout)[1]) > 0

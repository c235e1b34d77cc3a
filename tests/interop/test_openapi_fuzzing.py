"""schemathesis, seeded, against the schema that Bowen serves.

The routes that call providers and those that can change providers are fuzzed on separate servers, so that Bowen
never calls an address that the fuzzer made up.
"""

import json
import re

import pytest

from bowen.demo.simulators import SIMULATORS
from tests.interop.environments import CLIENTS
from tests.support.services import eventually

pytestmark = pytest.mark.interop

TOKEN = "bw-a-token-for-the-fuzzer-alone"
CALLS_PROVIDERS = (
    r"^(/api/v1/(search|batch|context|answer|extract|crawl|map|providers/\{name\}/try|keys/\{id\}/check)"
    r"|/tools/call|/search)$"
)
# The schema names no 500, so the first of these also fails on any crash.
CHECKS = "status_code_conformance,content_type_conformance,response_schema_conformance,response_headers_conformance"


@pytest.fixture
def server(installed):
    installed.add("tavily")
    installed.add("brave")
    llm = SIMULATORS["llm"]()
    gateway = {"name": "gateway", "baseURL": installed.host.start(llm), "apiKey": llm.new_key(), "model": "simulated"}
    installed.config["providers"]["direct"] = {"enabled": False}  # it would fetch the fuzzer's URLs
    installed.write_config()
    server = installed.serve(BOWEN_TOKEN=TOKEN, WEBSEARCH_CONFIG=json.dumps({"providers": [gateway]}))
    installed.python(
        "from balancer.models import Client; row = Client.objects.get(name='default'); row.is_admin = True; "
        f"row.save(); row.issue_token(token={TOKEN!r})"  # becoming an admin ends the earlier token
    )
    installed.run("token", "app")
    server.http.headers["x-api-key"] = TOKEN
    eventually(lambda: server.http.get("/api/v1/providers/direct").is_success)
    assert server.search("tides").status_code == 200
    assert server.http.get("/api/v1/providers/direct").json()["enabled"] is False
    return server


def fuzz(python, server, selection, phases):
    """Gives the number of operations that were tested."""
    arguments = [f"{server.url}/api/schema", selection, CALLS_PROVIDERS, "--header", f"Authorization: Bearer {TOKEN}"]
    arguments += ["--checks", CHECKS, "--seed", "6", "--max-examples", "25", "--generation-database", "none"]
    arguments += ["--phases", phases, "--suppress-health-check", "all", "--max-redirects", "0", "--no-color"]

    done = python("schemathesis").run(
        "schemathesis", "run", *arguments, SCHEMATHESIS_HOOKS=str(CLIENTS / "schemathesis_hooks.py")
    )

    assert done.returncode == 0, done.stdout[-12000:] + done.stderr[-2000:]
    assert "Traceback" not in server.log
    assert server.http.get("/api/v1/clients").status_code == 200
    return int(re.search(r"Tested: (\d+)", done.stdout)[1])


def test_searching_and_reading(python, installed, server):
    assert fuzz(python, server, "--include-path-regex", "coverage,fuzzing") == 12
    served = {row[:2] for row in installed.audit("operation, provider, outcome") if row[2] in ("ok", "partial")}
    assert served >= {("search", "gateway"), *((each, "tavily") for each in ("search", "extract", "crawl", "map"))}


def test_management(python, installed, server):
    paths = server.http.get("/api/schema").json()["paths"]
    expected = sum(len(methods) for path, methods in paths.items() if not re.search(CALLS_PROVIDERS, path))

    assert fuzz(python, server, "--exclude-path-regex", "fuzzing") == expected

    assert len(installed.audit()) == 1  # no search but the one before

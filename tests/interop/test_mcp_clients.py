"""The official MCP clients, on each transport that they have."""

import pytest

pytestmark = pytest.mark.interop

DOORS = ("mcp", "sse", "stdio")
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture
def given(bowen, request):
    install = bowen.install
    stdio = {"command": install.program, "args": ["stdio"], "env": install.env, "cwd": str(install.folder)}
    return {"url": bowen.url, "token": bowen.tokens["app"], "stdio": stdio, "query": f"潮汐 {request.node.name}"}


def check(seen, bowen, given, door):
    assert [tool["name"] for tool in seen["listed"]["tools"]] == ["web_search", "extract", "crawl", "map"]
    found = seen["found"]["structuredContent"]
    assert (found["query"], found["provider"], len(found["results"])) == (given["query"], "brave", 3)
    assert found["results"][0]["url"] in seen["found"]["content"][0]["text"]
    assert seen["refused"]["isError"] and "query" in seen["refused"]["content"][0]["text"]
    assert bowen.audit(given["query"]) == [("local" if door == "stdio" else "app", door, "ok")]


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(("package", "mode"), [("mcp1", "legacy"), ("mcp2", "legacy"), ("mcp2", "auto")])
def test_python(python, bowen, given, package, mode, door):
    seen = python(package).client("python_mcp.py", door=door, mode=mode, **given)
    check(seen, bowen, given, door)
    assert seen["revision"] == REVISIONS[mode]


@pytest.mark.parametrize("door", DOORS)
def test_typescript_1(node, bowen, given, door):
    check(node.client("typescript_mcp.mjs", version=1, door=door, **given), bowen, given, door)


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("mode", REVISIONS)
def test_typescript_2(node, bowen, given, mode, door):
    seen = node.client("typescript_mcp.mjs", version=2, door=door, mode=mode, **given)
    check(seen, bowen, given, door)
    assert seen["revision"] == REVISIONS[mode]


@pytest.mark.parametrize("door", ["mcp", "sse"])
def test_mcp_remote_with_a_token_header(node, bowen, given, door):
    """At /sse it first tries Streamable HTTP, and has to fall back."""
    arguments = [f"{bowen.url}/{door}", "--header", "Authorization:${BOWEN_AUTH}"]
    env = {"BOWEN_AUTH": f"Bearer {given['token']}"}
    given["stdio"] = {"command": str(node.programs / "mcp-remote"), "args": arguments, "env": env}
    check(node.client("typescript_mcp.mjs", version=1, door="stdio", **given), bowen, given, door)

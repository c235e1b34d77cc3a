"""The official MCP clients, on each transport that they have."""

import pytest

pytestmark = pytest.mark.interop

INTERFACES = ("mcp", "sse", "stdio")
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture
def given(bowen, request):
    install = bowen.install
    stdio = {"command": install.program, "args": ["stdio"], "env": install.env, "cwd": str(install.folder)}
    return {"url": bowen.url, "token": bowen.tokens["app"], "stdio": stdio, "query": f"潮汐 {request.node.name}"}


def check(seen, bowen, given, interface):
    assert [tool["name"] for tool in seen["listed"]["tools"]] == [
        "web_search",
        "web_context",
        "extract",
        "crawl",
        "map",
    ]
    found = seen["found"]["structuredContent"]
    assert (found["query"], found["provider"], len(found["results"])) == (given["query"], "brave", 3)
    assert found["results"][0]["url"] in seen["found"]["content"][0]["text"]
    assert seen["refused"]["isError"] and "query" in seen["refused"]["content"][0]["text"]
    assert bowen.audit(given["query"]) == [("local" if interface == "stdio" else "app", interface, "ok")]


@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize(("package", "mode"), [("mcp1", "legacy"), ("mcp2", "legacy"), ("mcp2", "auto")])
def test_python(python, bowen, given, package, mode, interface):
    seen = python(package).client("python_mcp.py", interface=interface, mode=mode, **given)
    check(seen, bowen, given, interface)
    assert seen["revision"] == REVISIONS[mode]


@pytest.mark.parametrize("interface", INTERFACES)
def test_typescript_1(node, bowen, given, interface):
    check(node.client("typescript_mcp.mjs", version=1, interface=interface, **given), bowen, given, interface)


@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize("mode", REVISIONS)
def test_typescript_2(node, bowen, given, mode, interface):
    seen = node.client("typescript_mcp.mjs", version=2, interface=interface, mode=mode, **given)
    check(seen, bowen, given, interface)
    assert seen["revision"] == REVISIONS[mode]


@pytest.mark.parametrize("interface", ["mcp", "sse"])
def test_mcp_remote_with_a_token_header(node, bowen, given, interface):
    """At /sse it first tries Streamable HTTP, and has to fall back."""
    arguments = [f"{bowen.url}/{interface}", "--header", "Authorization:${BOWEN_AUTH}"]
    env = {"BOWEN_AUTH": f"Bearer {given['token']}"}
    given["stdio"] = {"command": str(node.programs / "mcp-remote"), "args": arguments, "env": env}
    check(node.client("typescript_mcp.mjs", version=1, interface="stdio", **given), bowen, given, interface)

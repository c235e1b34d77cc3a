"""Firecrawl's SDK and MCP server, pointed at the facade. Brave searches, and Bowen's own reader reads."""

import pytest

from tests.interop.small_site import PAGES

pytestmark = pytest.mark.interop


@pytest.fixture
def given(request, bowen):
    return {"query": f"潮汐 {request.node.name}", "site": bowen.site}


def paths(bowen, rows):
    return {row["url"].removeprefix(bowen.site) or "/" for row in rows}


def test_firecrawl_py(python, bowen, given):
    url = f"{bowen.url}/compat/firecrawl"
    seen = python("facades").client("firecrawl_sdk.py", url=url, tokens=bowen.tokens, **given)

    assert [bool(hit["url"] and hit["title"] and hit["description"]) for hit in seen["search"]["web"]] == [True] * 3
    assert len(seen["search"]["news"]) == 3
    assert "was not read" in seen["read"]["warning"]  # the simulated results lead nowhere
    assert "Neap tides are what" in seen["scrape"]["markdown"] and seen["scrape"]["metadata"]["title"] == "Neap tides"
    assert paths(bowen, seen["map"]["links"]) == PAGES.keys()
    assert paths(bowen, (page["metadata"] for page in seen["crawl"]["data"] if page["markdown"])) == {"/", "/spring"}
    assert seen["cancel"] == [True, "cancelled"]
    assert ["HTTP 404" in each["error"] for each in seen["errors"]["errors"]] == [True]
    assert (seen["async"][0]["metadata"]["title"], seen["async"][1]["completed"]) == ("Spring tides", 1)
    assert seen["failures"] == ["BadRequestError", "UnauthorizedError", "RateLimitError", "FirecrawlError"]
    assert bowen.audit(given["query"])[0] == ("app", "firecrawl", "ok")


def test_firecrawls_mcp_server(node, bowen, given):
    env = {"FIRECRAWL_API_URL": bowen.url, "FIRECRAWL_API_KEY": bowen.tokens["app"], "DO_NOT_TRACK": "1"}

    seen = node.client(
        "firecrawl_mcp.mjs", stdio={"command": str(node.programs / "firecrawl-mcp"), "env": env}, **given
    )

    assert len(seen["search"]["data"]["web"]) == 3
    assert "Neap tides are what" in seen["scrape"]["markdown"]
    assert paths(bowen, seen["map"]["links"]) == PAGES.keys()
    assert (seen["crawl"]["status"], len(seen["crawl"]["data"])) == ("completed", 2)
    assert seen["status"]["data"] == seen["crawl"]["data"]
    assert "cannot give screenshot" in seen["screenshot"]["refused"]
    assert bowen.audit(given["query"]) == [("app", "firecrawl", "ok")]

"""Other services' SDKs, pointed at the facades. Brave serves their searches, and Bowen's own reader their pages."""

import pytest

from tests.interop.small_site import PAGES

pytestmark = pytest.mark.interop


@pytest.fixture
def query(request):
    return f"潮汐 {request.node.name}"


def check_tavily(seen, bowen, query, text="raw_content"):
    assert (seen["search"]["query"], len(seen["search"]["results"])) == (query, 3)
    assert all(row["url"] and row["title"] and row["content"] and row["score"] for row in seen["search"]["results"])
    [page] = seen["extract"]["results"]
    assert page["url"] == f"{bowen.site}/neap" and "Neap tides are what" in page[text]
    everywhere = {(bowen.site + path).rstrip("/") for path in PAGES}
    assert {page["url"].rstrip("/") for page in seen["crawl"]["results"] if page[text]} == everywhere
    assert {url.rstrip("/") for url in seen["map"]["results"]} == everywhere
    assert bowen.audit(query)[0] == ("app", "tavily", "ok")


@pytest.mark.parametrize("asynchronous", [False, True])
def test_tavily_python(python, bowen, query, asynchronous):
    given = {"url": f"{bowen.url}/compat/tavily", "tokens": bowen.tokens, "site": bowen.site, "query": query}

    seen = python("tavily").client("tavily_sdk.py", asynchronous=asynchronous, **given)

    check_tavily(seen, bowen, query)
    assert bowen.audit(query, "end_user, run") == [("li", "s1")]
    assert [each["url"] for each in seen["extract"]["failed_results"]] == [f"{bowen.site}/gone"]
    expected = {
        "400": ("BadRequestError", "time_range"),
        "401": ("InvalidAPIKeyError", "token is wrong"),
        "403": ("ForbiddenError", "may not use the provider brave"),
        "429": ("UsageLimitExceededError", "for the day"),
        "502": ("HTTPStatusError" if asynchronous else "HTTPError", "502"),
    }
    for status, (exception, words) in expected.items():
        assert seen[status][0] == exception and words in seen[status][1], seen[status]


def test_tavily_js(node, bowen, query):
    given = {"url": f"{bowen.url}/compat/tavily", "token": bowen.tokens["app"], "site": bowen.site, "query": query}
    seen = node.client("tavily_js.mjs", **given)
    check_tavily(seen, bowen, query, text="rawContent")
    assert "query: is required" in seen["refused"]


def test_langchain_tavily(python, bowen, query):
    given = {"url": f"{bowen.url}/compat/tavily", "token": bowen.tokens["app"], "site": bowen.site, "query": query}
    seen = python("langchain").client("langchain_tools.py", interface="tavily", **given)
    check_tavily(seen, bowen, query)
    assert seen["async"]["results"] == seen["search"]["results"]
    assert "token is wrong" in seen["refused"]["error"]


def test_langchain_searx_with_the_token_in_the_path(python, bowen, query):
    token = bowen.tokens["app"]

    seen = python("langchain").client(
        "langchain_tools.py", interface="searxng", url=f"{bowen.url}/compat/t/{token}/searxng", query=query
    )

    assert [(row["engines"], row["category"]) for row in seen["results"]] == [(["brave"], "general")] * 3
    assert all(row["link"] and row["title"] and row["snippet"] in seen["run"] for row in seen["results"])
    assert seen["async"] == seen["results"]
    assert bowen.audit(query) == [("app", "searxng", "ok")] * 3
    assert "searxng" in bowen.server.log and token not in bowen.server.log


def test_perplexityai(python, bowen, query):
    given = {"url": f"{bowen.url}/compat/perplexity", "tokens": bowen.tokens, "query": query}

    seen = python("perplexity").client("perplexity_sdk.py", **given)

    assert ["docs.example/" in row["url"] for row in seen["one"]["results"]] == [True] * 3
    assert len(seen["several"]["results"]) == 20
    assert seen["failures"] == ["BadRequestError", "AuthenticationError", "RateLimitError", "InternalServerError"]
    assert bowen.audit(query) == [("app", "perplexity", "ok")]

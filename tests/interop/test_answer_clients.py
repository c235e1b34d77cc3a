"""OpenAI's, Anthropic's and Exa's SDKs, pointed at the facades. A simulated model writes from Brave's results."""

import re

import pytest

pytestmark = pytest.mark.interop


@pytest.fixture
def bowen(bowen_with_models):
    return bowen_with_models


@pytest.fixture
def given(request, bowen):
    return {"query": f"潮汐 {request.node.name}", "tokens": bowen.tokens, "site": bowen.site}


def check_citations(text, citations, urls):
    """Each citation spans a sentence with a marker, and has the address of the source with that number."""
    assert citations
    for each in citations:
        number = re.search(r"\[(\d+)\]\.$", text[each["start_index"] : each["end_index"]])[1]
        assert each["url"] == urls[int(number) - 1]


def test_openai(python, bowen, given):
    seen = python("facades").client("openai_sdk.py", url=f"{bowen.url}/compat/openai/v1", **given)

    assert seen["model"]["id"] == "simulated-search"
    for chat in (seen["chat"], seen["chat stream"]):
        message = chat["choices"][0]["message"]
        check_citations(
            message["content"], [each["url_citation"] for each in message["annotations"]], chat["citations"]
        )
        assert [each["url"] for each in chat["search_results"]] == chat["citations"]
        assert chat["usage"]["completion_tokens"] > 0
    assert len(seen["chat deltas"]) > 3
    assert "".join(seen["chat deltas"]) == seen["chat stream"]["choices"][0]["message"]["content"]

    for response in (seen["response"], seen["response stream"]):
        search, message = response["output"]
        [part] = message["content"]
        check_citations(part["text"], part["annotations"], [each["url"] for each in search["action"]["sources"]])
    events = seen["response events"]
    assert [each["sequence_number"] for each in events] == list(range(len(events)))
    assert [each for each in events if each["type"] == "response.output_text.delta"][-1]["snapshot"] == part["text"]

    assert seen["failures"] == ["BadRequestError", "AuthenticationError", "RateLimitError", "InternalServerError"]
    assert seen["broken"] == ["APIError", "response.failed"]
    assert bowen.audit(given["query"])[0] == ("app", "openai", "ok")


def test_anthropic(python, bowen, given):
    seen = python("facades").client("anthropic_sdk.py", url=f"{bowen.url}/compat/anthropic", **given)

    for message in (seen["whole"], seen["stream"]["message"], seen["claude code"]["message"]):
        use, results, *texts = message["content"]
        assert given["query"] in use["input"]["query"] and results["tool_use_id"] == use["id"]
        cited = [each for each in texts if each.get("citations")]
        assert cited and message["usage"]["server_tool_use"]["web_search_requests"] == 1
        for block in cited:
            [citation], number = block["citations"], int(re.search(r"\[(\d+)\]", block["text"])[1])
            assert citation["url"] == results["content"][number - 1]["url"] and citation["cited_text"]
    assert len(seen["stream"]["pieces"]) > 3
    assert bowen.audit(f"{given['query']} for code", "door, operation") == [("anthropic", "context")]
    assert seen["failures"] == [
        ["BadRequestError", "invalid_request_error"],
        ["AuthenticationError", "authentication_error"],
        ["RateLimitError", "rate_limit_error"],
        ["APIStatusError", "api_error"],
    ]


def test_exa(python, bowen, given):
    seen = python("facades").client("exa_sdk.py", url=f"{bowen.url}/compat/exa", **given)

    assert [(len(each["text"]), bool(each["highlights"])) for each in seen["search"]["results"]] == [(100, True)] * 3
    assert len(seen["async"]["results"]) == 10
    [page] = seen["contents"]["results"]
    assert "Neap tides are what" in page["text"] and "Neap tides are what" in page["highlights"][0]
    assert [each["error"] for each in seen["contents"]["statuses"]] == [
        None,
        {"tag": "CRAWL_NOT_FOUND", "http_status_code": 404},
    ]
    assert seen["answer"]["answer"].partition(" [1]")[0] in seen["answer"]["citations"][0]["text"]
    *pieces, last = seen["stream"]
    assert len(pieces) > 3 and "[1]" in "".join(each["content"] for each in pieces) and last["citations"][0]["url"]
    for failure, words in zip(seen["failures"], ("summary", "token is wrong", "Stream failed"), strict=True):
        assert words in failure

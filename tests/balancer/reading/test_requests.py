import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer.core.errors import SearchError
from balancer.core.reading_request import ExtractRequest
from balancer.core.request import parse

URLS = ("https://a.example/x,y", "http://b.example/")


@given(
    st.sampled_from([",", " , ", ";", " ", "\t", "\n", "\r\n\r\n", '", "', "',\n  '", " " * 5000]),
    st.sampled_from([("", ""), (" ", "\n"), ('["', '"]'), ("[\n  '", "'\n]")]),
)
def test_urls_given_as_text_are_split(between, around):
    assert parse(ExtractRequest, {"urls": around[0] + between.join(URLS) + around[1]}).request.urls == URLS


def test_too_many_urls_in_a_text_are_refused():
    with pytest.raises(SearchError, match="at most 20"):
        parse(ExtractRequest, {"urls": " ".join(f"https://a.example/{number}" for number in range(21))})


@pytest.mark.parametrize(
    "url",
    [
        "bob:hunter2@b.example/x",
        "//bob:hunter2@b.example/x",
        "git+https://bob:hunter2@b.example/x",
        "https://bob:a/hunter2#b@b.example/x",
    ],
)
async def test_a_password_in_a_url_is_neither_shown_nor_stored(world, url):
    tavily = await world.add("tavily")
    reply = await world.http.post("/api/v1/extract", json={"urls": ["https://a.example/", url], "providers": "tavily"})
    [failed] = reply.json()["failed"]
    assert "must not hold a user name or password" in failed["error"]
    assert "hunter2" not in f"{reply.text} {vars(world.rows()[0])} {tavily.calls}"


@pytest.mark.parametrize("url", ["https://a.example/@bob", "https://a.example:8443/?to=bob@b.example"])
def test_an_at_sign_after_the_host_is_no_password(url):
    assert ExtractRequest(urls=[url]).urls == (url,)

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
    assert parse(ExtractRequest, {"urls": around[0] + between.join(URLS) + around[1]}).urls == URLS


def test_too_many_urls_in_a_text_are_refused():
    with pytest.raises(SearchError, match="at most 20"):
        parse(ExtractRequest, {"urls": " ".join(f"https://a.example/{number}" for number in range(21))})

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer.core.canonical_url import locate
from balancer.results.merge import RankedList, merge
from providers.values import Hit


def ranking(provider, *hits, weight=1):
    hits = [Hit(hit, f"https://{hit}.example/") if isinstance(hit, str) else hit for hit in hits]
    return RankedList(provider, weight, {locate(hit.url)[1]: hit for hit in hits})


def titles(*rankings):
    return "".join(result.title for result in merge(rankings))


def test_lists_that_share_nothing_interleave():
    assert titles(ranking("one", *"abc"), ranking("two", *"xyz")) == "axbycz"


def test_agreement_outranks_a_first_place():
    assert titles(ranking("one", *"abc"), ranking("two", *"xyc")) == "caxby"


def test_a_light_list_comes_after_a_full_one():
    assert titles(ranking("weak", *"xy", weight=0.5), ranking("one", *"ab")) == "abxy"


def test_a_duplicate_gives_its_longer_text_its_date_and_its_credit():
    first = Hit("Tides", "http://www.sea.example/t/?utm_source=x", "A longer snippet")
    second = Hit("Tides explained", "https://sea.example/t#top", "Short", "2026-12-01")

    (result,) = merge([ranking("one", first), ranking("two", second)])

    assert (result.title, result.snippet, result.published) == ("Tides explained", "A longer snippet", "2026-12-01")
    assert (result.url, result.providers, result.score) == (second.url, ["one", "two"], 1)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://a.example/p?x=1&y=2", "HTTP://WWW.A.example:80/p/?y=2&gclid=9&x=1#f", True),
        ("https://a.example/潮汐", "https://a.example/%E6%BD%AE%E6%B1%90", True),
        ("https://bücher.example", "https://xn--bcher-kva.example./", True),
        ("https://a.example/p?id=1", "https://a.example/p?id=2", False),
        ("https://a.example/P", "https://a.example/p", False),
        ("https://a.example:8443/", "https://a.example/", False),
        ("https://a.example/%B3%B1", "https://a.example/%B3%B2", False),
        ("https://a.example/p?ref=main", "https://a.example/p?ref=dev", False),
    ],
)
def test_identity(one, other, same):
    assert (locate(one)[1] == locate(other)[1]) is same


@pytest.mark.parametrize(
    "url", ["", "https://", "//a.example", "data:text/html,x", "https://a.example\\@b.example/", "https://a.example/\n"]
)
def test_unsound_links_have_no_identity(url):
    assert locate(url) is None


@given(
    st.lists(st.sampled_from([*"/:@?#&=%.[]\\ a8é", "www.", "%zz", "utm_a", "\ud800", "。"]), max_size=12).map("".join)
)
def test_identity_ignores_scheme_and_fragment_whatever_the_rest(rest):
    assert locate(f"http://{rest}") == locate(f"https://{rest}#part")

import pytest

from providers.hosts import comparable_host, host_of, on_site


@pytest.mark.parametrize(
    ("typed", "comparable"),
    [
        ("Clay.Example.", "clay.example"),
        ("straße.example", "xn--strae-oqa.example"),
        ("XN--STRAE-OQA.example", "xn--strae-oqa.example"),
        ("stra%C3%9Fe.example", "xn--strae-oqa.example"),
        ("ｃｌａｙ。example", "clay.example"),
        ("cl\u00aday.example", "clay.example"),
        ("my_shop.☃.example", "my_shop.xn--n3h.example"),
        ("[0:0::1]", "::1"),
    ],
)
def test_each_spelling_of_a_host_has_the_form_that_a_browser_looks_up(typed, comparable):
    assert comparable_host(typed) == comparable


@pytest.mark.parametrize("text", ["a／b.example", "a%40b.example", "%ff.example", "陶" * 64 + ".example", "a:b"])
def test_what_no_browser_would_look_up_is_refused(text):
    with pytest.raises(ValueError, match="."):
        comparable_host(text)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://bob:pw@Clay.example:8443/a", "clay.example"),
        ("https://clay.example\\@other.example/", "clay.example"),
        ("http://[::1]:80/", "::1"),
        ("https://example.ΟΔΟΣ/", "example.xn--pxavbq"),
        ("/only/a/path", ""),
    ],
)
def test_the_host_of_a_url(url, host):
    assert host_of(url) == host


def test_a_www_domain_stands_for_the_bare_one_but_not_for_its_other_subdomains():
    hosts = ("www.clay.example", "clay.example", "docs.clay.example", "example")
    assert [each for each in hosts if on_site(each, ["www.clay.example"])] == ["www.clay.example", "clay.example"]

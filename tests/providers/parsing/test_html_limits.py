import pytest

from pagetext.html_limits import excess

ATTRIBUTES = " ".join(f"a{number}" for number in range(301))


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<br>" * 200_001, "200,000 tags"),
        ("<div>" * 3001, "nested"),
        ("<div><!-- </div> -->" * 3001, "nested"),
        ("<span><span>a</span>" * 3001, "nested"),
        ('<div title="</div>">' * 3001, "nested"),
        ("<svg><style>" + "<div>" * 3001, "nested"),
        (f'<div title=">" {ATTRIBUTES}>', "attributes"),
        (f"<div title='x\">' {ATTRIBUTES}>", "attributes"),
        (f'<div title= ">" {ATTRIBUTES}>', "attributes"),
        (f"</div {ATTRIBUTES}>", "attributes"),
        (f'<!-- <a b=" --><div {ATTRIBUTES}>">', "attributes"),
        ("<body a></body>" * 21, "attributes"),
    ],
    ids=lambda value: value[:24],
)
def test_a_costly_page_is_named(html, reason):
    assert reason in excess(html)


@pytest.mark.parametrize(
    "html",
    [
        "<div>a</div><li><p>b<br>" * 4000,
        f"<script>if (a<b) {ATTRIBUTES}</script><!-- <i {ATTRIBUTES} -->",
        f'<meta content="{ATTRIBUTES}">',
        "<svg><title>Icon</title><path/></svg>" * 4000,
    ],
    ids=lambda html: html[:24],
)
def test_a_long_ordinary_page_passes(html):
    assert excess(html) is None


def test_shapes_that_close_themselves_are_not_nested():
    assert excess('<svg><rect x="1"/><circle r="2" /></svg>' * 4000) is None
    assert "nested" in excess("<svg>" + '<rect x="1">' * 4000)

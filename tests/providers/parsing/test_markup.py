from html import escape

from hypothesis import given
from hypothesis import strategies as st

from providers.parsing.markup import from_html, from_markdown

PIECES = [*"[]()*#!<>&; \na窑", "](https://a.example/", "**", "<b>", "</b>", "&#", "&amp;", "x110000", "9" * 12]
marked = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(marked)
def test_escaped_text_comes_back_as_it_was(text):
    assert from_html(f"<b>{escape(text)}</b>") == " ".join(text.split())


@given(marked)
def test_any_html_becomes_one_line_that_can_be_stored(text):
    assert b"\n" not in from_html(text).encode()


@given(marked)
def test_markdown_only_ever_loses_characters(text):
    remaining = iter(text)
    assert all(character in remaining for character in from_markdown(text))


def test_code_is_left_as_it_is():
    code = "vec![1] and\n```\n# a comment\n**twice** [i](/j)\n```"
    assert from_markdown(f"## Use [![it](/a.png)](/b) {code}") == f"Use it {code}"

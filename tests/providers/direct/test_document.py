import subprocess
import sys

import pytest

from providers.direct.document import Link, parse_page
from providers.direct.guard import Fetched


def document(html):
    return parse_page(Fetched("https://clay.example/", "text/html", None, html.encode()), "markdown")


def test_a_long_run_of_spaces_is_one_space():
    assert document(f"<p>Kiln{' ' * 30_000}glaze</p>").content == "Kiln glaze"


def test_a_link_is_named_by_its_own_text():
    assert document('<a href="/a">Cone <b>six</b></a> and more').links == [Link("https://clay.example/a", "Cone six")]


def test_a_huge_base_is_not_repeated_for_every_link():
    html = f'<base href="/{"a" * 100_000}/"><p>Text</p><a href="?1">1</a><a href="/b">2</a>'
    assert [link.url for link in document(html).links] == ["https://clay.example/b"]


PROSE = "<p>The kiln is fired <b>slowly</b>, so that the glaze melts and the clay does not crack.</p>" * 8


@pytest.mark.parametrize(
    ("rest", "formatted"),
    [
        (f"<div>\n{' ' * 120}Indented</div>" * 2000, True),
        ("<p>\\(x\\)</p>" * 500, True),
        ("<p>a" + "&nbsp;<i></i>" * 6000 + "b", False),
        ("<p>*" + "\\" * 6000, False),
        ("<p>" + "\\(\n" * 6000, False),
        ('<p><a href="//a' + "\u0315\u0300" * 3000 + '">a', False),
        ("<table>" + "<tr><td colspan=900>a" * 600, False),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_page_that_would_be_slow_to_format_gives_its_plain_text(rest, formatted):
    content = document(f"<article>{PROSE}{rest}").content
    assert ("fired **slowly**," if formatted else "fired slowly,") in content


def test_loading_the_reader_prints_nothing():
    done = subprocess.run([sys.executable, "-c", "import providers.direct.document"], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""

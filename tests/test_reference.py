"""The manual's generated parts."""

import re

from balancer.core.errors import ErrorCode
from manual import errors, variables
from manual.contents import DOCS
from manual.markup import table
from manual.pages import PARTS, pages, stale
from tests.support.wheel import ROOT


def test_no_page_is_stale():
    assert [page.name for page in stale(pages())] == [], "Run `make reference`, and commit these pages."


def test_a_changed_part_is_put_right_and_the_text_around_it_is_kept(tmp_path):
    right = "Before.\n" + (DOCS / "reference/metrics.md").read_text("utf-8") + "After.\n"
    (page := tmp_path / "page.md").write_text(right.replace("bowen_streams", "bowen_rivers"), "utf-8")
    assert stale([page]) == {page: right}


def test_each_part_is_in_one_page():
    text = "".join(page.read_text("utf-8") for page in pages())
    assert sorted(re.findall(r"<!-- make reference: (\S+)", text)) == sorted(PARTS)


def test_every_variable_that_the_code_reads_is_described():
    described = {name for group in variables.MEANINGS.values() for name in group if name.startswith("BOWEN_")}
    assert described == variables.names_in_the_code(), "Describe it in manual/variables.py."


def test_every_status_that_an_error_is_raised_with_is_in_its_docstring():
    source = "".join(file.read_text("utf-8") for part in ("balancer", "mcpapi") for file in (ROOT / part).rglob("*.py"))
    raised, rows = set(re.findall(r"SearchError\(\s*(\d+),\s*ErrorCode\.(\w+)", source)), errors.error_rows()
    assert len(raised) > 25
    assert [(status, name) for status, name in raised if status not in rows[ErrorCode[name]][0]] == []


def test_a_cell_stays_text_outside_its_code_spans():
    row = table(["Meaning"], [["a | b\n<your key> [1] *x* `<NAME>[0]`"]]).splitlines()[2]
    assert row == r"| a \| b &lt;your key> \[1\] \*x\* `<NAME>[0]` |"

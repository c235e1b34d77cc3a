import pytest

from providers.parsing.dates import published
from providers.parsing.markup import from_html, from_markdown
from providers.parsing.relevance import is_related
from providers.parsing.retry_after import retry_after
from providers.values import Hit
from tests.providers.adapters.harness import TODAY


@pytest.mark.parametrize(
    ("text", "title", "related"),
    [
        ("pyhton tutoral", "The Python Tutorial", True),
        ("广州房价走势", "广州二手房价格", True),
        ("潮汐是什么", "潮汐 - 百科", True),
        ("nyc", "New York City", True),
        ("what is crème brûlée", "Creme brulee", True),
        ("kiln site:clay.example", "Kilns", True),
        ("2026年广州房价", "2026年日历", False),
        ("best pottery kiln", "Best: a definition", False),
        ("tides", "Cheap flights", False),
    ],
)
def test_relevance(text, title, related):
    assert is_related(text, [Hit(title, "https://a.example/")] * 10) is related


@pytest.mark.parametrize(
    "written", ["2026-03-18T08:00:00", "Wed, 18 Mar 2026 08:00:00 GMT", "March 18, 2026", "2 days ago"]
)
def test_dates_are_read_in_any_style(written):
    assert published(written, TODAY) == "2026-03-18"


@pytest.mark.parametrize(
    ("value", "wait"),
    [("2.5", 2.5), ("-1", None), ("nan", None), ("inf", None), ("Wed, 18 Mar 2026 08:00:30 GMT", 30)],
)
def test_a_wait_is_finite_and_not_negative(value, wait):
    assert retry_after({"retry-after": value, "date": "Wed, 18 Mar 2026 08:00:00 GMT"}) == wait


def test_code_is_not_mistaken_for_markup():
    code = "C# has no f(**a, **b), 2**3**4, vector<int> or ?a=1&copy=2"
    assert from_markdown(code) == from_html(code) == code

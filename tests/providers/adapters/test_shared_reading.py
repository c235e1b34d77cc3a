import pytest

from pagetext.dates import published
from providers.parsing.complaints import retry_after
from providers.parsing.markup import from_html, from_markdown
from providers.parsing.relevance import is_related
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


@pytest.mark.parametrize(
    ("day", "ages"),
    [
        ("2026-03-20", "5 mins ago|vor 2 Stunden|il y a 3\u00a0heures|3 小时前|3時間前|10 分钟前"),
        ("2026-03-17", "vor 3 Tagen|il y a 3 jours|hace 3 días|há 3 dias|3 giorni fa|3 дня назад|3 日前|3일 전"),
        ("2026-03-06", "2 周前|2週間前|vor 2 Wochen|2 weken geleden|2 weeks ago"),
        ("2026-02-18", "1 个月前|1 か月前|vor 1 Monat|hace 1 mes|1개월 전"),
        ("2025-03-20", "1 年前|vor 1 Jahr|il y a 1 an|hace 1 año"),
        (None, "3 apples ago|vor 3 Zeugen|3 days|2 号门前"),
    ],
)
def test_ages_are_read_in_other_languages(day, ages):
    assert {age: published(age, TODAY) for age in ages.split("|")} == dict.fromkeys(ages.split("|"), day)

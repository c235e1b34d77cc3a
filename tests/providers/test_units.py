import pytest

from providers.units import parse_rate


@pytest.mark.parametrize(
    ("text", "rate"), [("5/s", (5, 1)), (" 100 / Mins", (100, 60)), ("1/500ms", (1, 0.5)), ("0.5/2h", (0.5, 7200))]
)
def test_rates_as_people_write_them(text, rate):
    assert parse_rate(text) == rate


@pytest.mark.parametrize("text", ["5", "0/s", "5/0s", "5/month", "-1/s"])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="5/s"):
        parse_rate(text)

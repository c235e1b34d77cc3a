"""The many ways in which pages and providers write a date."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH, _DAY = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?", r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)")
_DAY_FIRST = re.compile(rf"(?:\w{{3}}, )?{_DAY} {_MONTH},? (?P<year>\d{{4}})")
_MONTH_FIRST = re.compile(rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})")
_START_OF_A_DATE = re.compile(rf"(?<![a-z\d])(?={_MONTH} \d|\d)")
# An age, such as "3 days ago", "vor 3 Tagen", "il y a 3 jours" or "2 周前".
_AGES = (
    re.compile(r"(\d{1,3}) ?([^\W\d]+?) ?(?:ago|fa|geleden|назад|atrás|之?前|전)"),
    re.compile(r"(?:vor|il y a|hace|há) (\d{1,3}) ([^\W\d]+)"),
)
# How the name of each unit begins, by its length in hours.
_UNITS = {
    0: "sec|sek|seg|min|сек|мин|秒|分|초|분",
    1: "hour|stunde|heure|hora|or[ae]|uur|час|小时|小時|時間|시간",
    24: "day|tag|jour|día|dia|giorn|dag|дн|день|天|日|일",
    7 * 24: "week|woche|semaine|semana|settiman|weken|недел|周|週|个?星期|주",
    30 * 24: "month|monat|mois|m[eê]s|maand|месяц|[个個かヶ]月|개월",
    365 * 24: "year|jahr|an|año|jaar|год|лет|年|년",
}


def published(value: object, today: date) -> str | None:
    """YYYY-MM-DD from a timestamp, a written date or an age such as "3 days ago"; None from anything else."""
    if not value or not isinstance(value, str):
        return None
    written = " ".join(value[:40].lower().split())
    try:
        if match := _YEAR_FIRST.match(written):
            day = date(int(match[1]), int(match[2]), int(match[3]))
        elif match := _DAY_FIRST.match(written) or _MONTH_FIRST.match(written):
            day = date(int(match["year"]), _MONTHS.index(match["month"]) + 1, int(match["day"]))
        elif (hours := _age_in_hours(written)) is not None:
            day = today - timedelta(days=hours // 24)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    # Year 1 is how some servers write "unknown".
    return day.isoformat() if day.year > 1000 else None


def dates_in(line: str) -> Iterator[str]:
    """Each date that is written out in a short line, such as a byline, as YYYY-MM-DD. An age is no date."""
    written = " ".join(line.lower().split())
    for start in _START_OF_A_DATE.finditer(written):
        # An age counts back from the first day there is, and so gives None.
        if day := published(written[start.start() :], date.min):
            yield day


def _age_in_hours(written: str) -> int | None:
    if match := _AGES[0].match(written) or _AGES[1].match(written):
        return next((int(match[1]) * hours for hours, unit in _UNITS.items() if re.match(unit, match[2])), None)
    return None

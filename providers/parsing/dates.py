"""A query's range of dates, as providers take it."""

from datetime import date

from providers.values import Query

_BEFORE_THE_WEB = date(1990, 1, 1)


def closed_range(query: Query) -> tuple[date, date]:
    """The first and last day wanted, for providers that take no open-ended range."""
    last = query.end_date or max(query.today, query.since or query.today)
    return query.since or min(_BEFORE_THE_WEB, last), last


def google_range(query: Query) -> str | None:
    """The `tbs` value that Google reads, and with it the providers built on Google."""
    if query.time_range:
        return f"qdr:{query.time_range[0]}"
    if query.start_date or query.end_date:
        first, last = closed_range(query)
        return f"cdr:1,cd_min:{american(first)},cd_max:{american(last)}"
    return None


def american(day: date) -> str:
    return f"{day.month:02}/{day.day:02}/{day.year:04}"

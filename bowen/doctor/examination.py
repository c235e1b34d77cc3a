"""The order of the checks. Each runs only if what it stands on is sound, so one fault is reported once."""

from collections.abc import Iterator

from django.db import Error

from bowen.doctor import foundations, searching
from bowen.doctor.finding import Finding


def examine(*, live: bool) -> Iterator[Finding]:
    yield from foundations.data_folder()
    yield from foundations.redis()
    try:
        for check in (foundations.database_and_settings, foundations.encryption):
            findings = list(check())
            yield from findings
            if any(finding.level == "FAIL" and finding.area != "settings" for finding in findings):
                return
        yield from foundations.access()
        yield from foundations.scheduler()
        if live:  # first, so that the stored states below are fresh
            yield from searching.live_calls()
        yield from searching.providers()
        yield from searching.keys()
    except Error as error:
        yield foundations.database_failure(error)

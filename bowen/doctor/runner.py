"""Runs the checks in order. It stops at a database or encryption failure, which later checks would only repeat."""

from collections.abc import Iterator

from django.db import Error

from bowen.doctor import provider_checks, ranker_checks, system_checks
from bowen.doctor.result import CheckResult


def run_checks(*, live: bool) -> Iterator[CheckResult]:
    yield from system_checks.data_folder()
    yield from system_checks.redis()
    try:
        for check in (system_checks.database_and_settings, system_checks.encryption):
            results = list(check())
            yield from results
            if any(result.level == "FAIL" and result.area != "settings" for result in results):
                return
        yield from system_checks.access()
        yield from system_checks.scheduler()
        yield from system_checks.sign_in(live=live)
        yield from system_checks.tracing()
        yield from ranker_checks.ranker(live=live)
        if live:  # live calls go first, since they refresh the stored states that the next two checks read
            yield from provider_checks.live_calls()
        yield from provider_checks.providers()
        yield from provider_checks.keys()
    except Error as error:
        yield system_checks.database_failure(error)

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError
from django.db import Error

from bowen.doctor import extra_checks, provider_checks, system_checks
from bowen.doctor.result import CheckResult
from bowen.management.base import BowenCommand
from pagetext.characters import one_line


class Command(BowenCommand):
    help = "Check the settings, database, Redis, encryption, ranker and keys, and name each fix. Exits 1 on a failure."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--live",
            action="store_true",
            help="Also call the providers: a free usage endpoint for each key, or one search where there is none. "
            "Ask each model for a few tokens. Also download the ranker's model, or call its service.",
        )
        parser.add_argument(
            "--strict",
            action="store_true",
            help="Also fail on any warning about the settings, such as a key that was not imported.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "FAIL": self.style.ERROR}
        levels: Counter[str] = Counter()
        for result in _run_checks(live=options["live"]):
            if options["strict"] and (result.level, result.area) == ("warn", "settings"):
                result = result._replace(level="FAIL")
            levels[result.level] += 1
            self.stdout.write(
                f"{styles[result.level](result.level.ljust(5))} {result.area:<11} {one_line(result.text)}"
            )
            if result.fix:
                self.stdout.write(f"{'':18}Fix: {result.fix}")
        summary = f"{levels['FAIL']} failed, {levels['warn']} to look at, {levels['ok']} fine."
        if levels["FAIL"]:
            raise CommandError(summary)
        self.stdout.write(f"\n{summary}")


def _run_checks(*, live: bool) -> Iterator[CheckResult]:
    """Runs the checks in order. Stops at a database or encryption failure, which later checks would only repeat."""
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
        yield extra_checks.browser()
        yield from extra_checks.ranker(live=live)
        if live:  # live calls go first, since they refresh the stored states that the next checks read
            yield from provider_checks.live_calls()
        yield from provider_checks.providers()
        yield from provider_checks.keys()
        yield from provider_checks.default_searches()
    except Error as error:
        yield system_checks.database_failure(error)

from argparse import ArgumentParser
from collections import Counter
from typing import Any

from django.core.management.base import CommandError

from bowen.doctor.runner import run_checks
from bowen.management.base import BowenCommand
from pagetext.characters import one_line


class Command(BowenCommand):
    help = "Check the settings, database, Redis, encryption, ranker and keys, and name each fix. Exits 1 on a failure."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--live",
            action="store_true",
            help="Also call the providers: a free usage endpoint for each key, or one search where there is none. "
            "Also download the ranker's model, or call its service.",
        )
        parser.add_argument(
            "--strict",
            action="store_true",
            help="Also fail on any warning about the settings, such as a skipped provider or an unknown field.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "FAIL": self.style.ERROR}
        levels: Counter[str] = Counter()
        for result in run_checks(live=options["live"]):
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

import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import UTC, datetime
from typing import Any

from django.core.management.base import CommandError

from balancer.audit.erase import erase, rows_to_erase
from balancer.core.text import one_line
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand


class Command(BowenCommand):
    help = "Delete the audit rows that match every flag given, clear the cache, and leave a receipt in the history."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--client", type=_name, help="The rows of this client.")
        parser.add_argument("--end-user", type=_name, help="The rows with this X-Bowen-User.")
        parser.add_argument("--before", type=_moment, metavar="DATE", help="The rows before this date or time (UTC).")
        parser.add_argument("--yes", action="store_true", help="Do not ask.")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        filters = {name: options[name] for name in ("client", "end_user", "before") if options[name]}
        if not options["yes"]:
            which = f"{rows_to_erase(**filters).count():,} audit rows" + ("" if filters else ", which is all of them,")
            self.stderr.write(f"Erase {which} for good? [y/N] ", str, ending="")
            self.stderr.flush()
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise CommandError("Nothing was erased.")
        receipt = erase(**filters)
        self.stdout.write(
            f"Erased {receipt.additional_data['facts']['rows']:,} audit rows and cleared the cache.\n"
            f"Receipt {receipt.pk} is in the history: {receipt.who}, {receipt.timestamp:%Y-%m-%d %H:%M:%S} UTC."
        )


def _name(text: str) -> str:
    if not one_line(text):  # an unset shell variable must not widen this to every row
        raise ArgumentTypeError("is empty")
    return text


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ArgumentTypeError("must be an ISO date such as 2026-03-02") from None

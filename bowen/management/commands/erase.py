import shlex
from argparse import ArgumentParser, ArgumentTypeError
from datetime import UTC, datetime
from typing import Any

from django.core.management.base import CommandError

from balancer.backoffice.compare import stored as comparisons
from balancer.backoffice.erase import erase, rows_to_erase
from balancer.backoffice.filters import namesakes
from balancer.crawls import rows as crawl_jobs
from balancer.recordings.rows import to_erase
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand
from pagetext.characters import one_line


class Command(BowenCommand):
    help = "Delete the audit rows that match every flag, and all else that holds their queries. Leaves a receipt."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--client", type=_name, help="The rows of this client, also under its earlier names.")
        parser.add_argument("--end-user", type=_name, help="The rows of this person, or with this X-Bowen-User.")
        parser.add_argument("--before", type=_moment, metavar="DATE", help="The rows before this date or time (UTC).")
        parser.add_argument("--yes", action="store_true", help="Do not ask.")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        filters = {name: options[name] for name in ("client", "end_user", "before") if options[name]}
        for name, label in namesakes(filters):
            others: dict[str, Any] = {**filters, name: label}
            if rows_to_erase(**others).exists():
                flag = f"--{name.replace('_', '-')} {shlex.quote(label)}"
                self.say(f"Another has had this name. To erase all of its rows, pass {flag}.")
        if not options["yes"]:
            rows = rows_to_erase(**filters)
            kinds = rows, to_erase(**filters), crawl_jobs.to_erase(**filters), comparisons.to_erase(rows, **filters)
            which = _counted(*(each.count() for each in kinds))
            which += "" if filters else ", which is all of them,"
            if not self.agrees(f"Erase {which} for good?"):
                raise CommandError("Nothing was erased.")
        receipt = erase(**filters)
        facts = receipt.additional_data["facts"]
        erased = _counted(
            *(facts.get(name, 0) for name in ("rows", "recorded_calls", "crawl_jobs", "compared_questions"))
        )
        self.stdout.write(
            f"Erased {erased} and cleared the cache.\n"
            f"Receipt {receipt.pk} is in the history: {receipt.who}, {receipt.timestamp:%Y-%m-%d %H:%M:%S} UTC."
        )


def _counted(rows: int, recorded_calls: int, crawls: int, compared: int) -> str:
    others = ((recorded_calls, "recorded calls"), (crawls, "crawl jobs"), (compared, "compared questions"))
    return " and ".join([f"{rows:,} audit rows", *(f"{count:,} {kind}" for count, kind in others if count)])


def _name(text: str) -> str:
    if not one_line(text):  # an empty filter, as from an unset shell variable, would match every row
        raise ArgumentTypeError("is empty")
    return text


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ArgumentTypeError("must be an ISO date such as 2026-03-02") from None

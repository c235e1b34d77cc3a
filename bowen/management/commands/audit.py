import re
import time
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.management.base import CommandError

from balancer.backoffice.sealing.chain import current_chain, seal
from balancer.backoffice.sealing.signing import BadKey
from balancer.backoffice.sealing.verify import MAX_FINDINGS, verify
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand
from pagetext.characters import one_line

_PROGRESS_EVERY = 2.0


class Command(BowenCommand):
    help = "Seal the audit rows and history that wait, or verify that none was changed, removed or added since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["seal", "verify"])
        parser.add_argument(
            "--seal",
            type=_copy,
            action="append",
            default=[],
            metavar="NUMBER:SIGNATURE",
            help="For verify: a seal that was kept elsewhere, and must still be in the chain. May be repeated.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "seal" and options["seal"]:
            raise CommandError("--seal belongs to `bowen audit verify`.", returncode=2)
        prepare()
        if options["action"] == "seal":
            self._seal()
        else:
            self._verify(dict(options["seal"]))

    def _seal(self) -> None:
        try:
            self.stdout.write(f"Rows sealed: {seal():,}.")
        except BadKey as error:
            raise CommandError(str(error)) from None
        if (chain := current_chain()).seals:
            self.stdout.write(f"The newest seal is {chain.seals}:{chain.mac}")

    def _verify(self, copies: dict[int, str]) -> None:
        self._shown_at = time.monotonic()
        result = verify(copies, self._progress)
        for line in (*result.findings, *result.notes()):
            self.stdout.write(one_line(str(line)))
        if result.findings:
            more = f" Only the first {MAX_FINDINGS} findings are shown." if len(result.findings) == MAX_FINDINGS else ""
            raise CommandError(f"The audit does not match its seals.{more}")
        self.stdout.write(
            f"The audit is intact. Rows: {result.rows:,}. Seals: {result.seals:,}. "
            f"Deleted with a receipt: {result.deleted:,}. Not sealed yet: {result.waiting:,}."
        )

    def _progress(self, done: int, total: int) -> None:
        if time.monotonic() - self._shown_at >= _PROGRESS_EVERY:
            self._shown_at = time.monotonic()
            self.say(f"Checked {done:,} of {total:,} rows")


def _copy(text: str) -> tuple[int, str]:
    if not (match := re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", text.strip().lower())):
        raise ArgumentTypeError("must be a seal's number, a colon and its signature of 64 hex digits")
    return int(match[1]), match[2]

"""What Bowen's own commands share."""

import asyncio
import os
import sys
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from balancer.core.callers import LOCAL, Caller
from balancer.gateway import Gateway

T = TypeVar("T")


class BowenCommand(BaseCommand):
    """Base class of Bowen's commands. A subclass must call `prepare()` before using the database.

    It accepts --config but ignores it, since `bowen.cli` has already applied that flag.
    """

    requires_system_checks = ()  # skipped, since Django's system checks import the whole admin
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.add_argument("--config", metavar="FILE", help="The YAML settings file.")
        return parser

    def say(self, text: str, ending: str = "\n") -> None:
        """Tells the user something on stderr, without the colour of an error."""
        self.stderr.write(text, str, ending=ending)
        self.stderr.flush()

    def agrees(self, question: str) -> bool:
        self.say(f"{question} [y/N] ", ending="")
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def run_async(main: Coroutine[Any, Any, T]) -> T:
    connection.close()  # from here on, only worker threads use the database
    if sys.platform == "win32":
        new_loop = asyncio.SelectorEventLoop  # Twisted cannot run on Windows' default event loop
    else:
        from uvloop import new_event_loop as new_loop
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)


def as_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def local_caller(gateway: Gateway, interface: str) -> Caller:
    """Returns the caller for the OS user running the command. Access to the data folder stands in for a token."""
    user = os.environ.get("USER") or os.environ.get("USERNAME", "")
    return Caller(gateway.clients.named(LOCAL), interface, end_user=user)

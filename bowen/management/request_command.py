"""The base of the commands that make one call, with a flag for each field of its request."""

import argparse
import json
from typing import Any, ClassVar

from django.core.management.base import CommandError

from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.core.request import Request
from balancer.core.shape import JsonBody
from balancer.gateway import Gateway
from bowen.bootstrap import check_replay_file, prepare
from bowen.management.base import BowenCommand, local_caller, run_async
from bowen.management.retention import apply_retention_once

_MODEL_SECONDS = 300


class RequestCommand(BowenCommand):
    request_kind: ClassVar[type[Request]]
    subject = "query"  # the field that is given with no flag

    async def call(self, gateway: Gateway, fields: dict[str, Any], caller: Caller) -> tuple[JsonBody, str]:
        """Makes the call. Returns the reply, and the reply formatted for a terminal."""
        raise NotImplementedError

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(self.subject, nargs="+")
        parser.add_argument("--json", action="store_true", help="Print the REST API's reply.")
        for name, field in self.request_kind.model_fields.items():
            flag = f"--{name.replace('_', '-')}"
            if field.annotation is bool:
                parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=field.description)
            elif name != self.subject:
                parser.add_argument(flag, action="append", help=field.description)

    def handle(self, *args: Any, **options: Any) -> None:
        fields = {name: _joined(name, options[name]) for name in self.request_kind.model_fields}
        check_replay_file()
        prepare()
        try:
            reply, text = run_async(self._run(fields))
        except SearchError as error:
            if options["json"]:
                self.stdout.write(json.dumps(error.body(), ensure_ascii=False, indent=2))
            raise CommandError(error.message, returncode=2 if error.status == 400 else 1) from None
        self.stdout.write(json.dumps(reply.body(), ensure_ascii=False, indent=2) if options["json"] else text)
        apply_retention_once()

    async def _run(self, fields: dict[str, Any]) -> tuple[JsonBody, str]:
        async with Gateway() as gateway:
            return await self.call(gateway, fields, local_caller(gateway, "cli"))


async def wait_for_ranker(gateway: Gateway) -> None:
    """Waits for the local ranking model to download, if need be, and load, so that the command's only call uses it."""
    await gateway.ranking.ready(_MODEL_SECONDS)


def _joined(name: str, value: object) -> object:
    """Joins a flag's list of values into the single string that its field takes. Other values pass unchanged."""
    return (
        {"query": " ", "queries": "\n", "urls": "\n"}.get(name, ",").join(value) if isinstance(value, list) else value
    )

import argparse
import json
from typing import Any

from django.core.management.base import CommandError

from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.pipeline import search
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand, local_caller, run_async

_FIELDS = {name: field for name, field in SearchRequest.model_fields.items() if name != "query"}


class Command(BowenCommand):
    help = "Make one search. It is recorded in the audit like any other."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("query", nargs="+")
        parser.add_argument("--json", action="store_true", help="Print the REST API's reply.")
        for name, field in _FIELDS.items():
            flag = f"--{name.replace('_', '-')}"
            if field.annotation is bool:
                parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=field.description)
            else:
                parser.add_argument(flag, action="append", help=field.description)

    def handle(self, *args: Any, **options: Any) -> None:
        fields = {name: ",".join(value) if isinstance(value := options[name], list) else value for name in _FIELDS}
        prepare()
        try:
            reply = run_async(_search(fields | {"query": " ".join(options["query"])}))
        except SearchError as error:
            if options["json"]:
                self.stdout.write(json.dumps(error.body(), ensure_ascii=False, indent=2))
            raise CommandError(error.message, returncode=2 if error.status == 400 else 1) from None
        self.stdout.write(json.dumps(reply.body(), ensure_ascii=False, indent=2) if options["json"] else _text(reply))


async def _search(fields: dict[str, Any]) -> SearchReply:
    async with Gateway() as gateway:
        caller = local_caller(gateway, "cli")
        return await search(gateway, parse(SearchRequest, fields, caller.client.defaults), caller)


def _text(reply: SearchReply) -> str:
    blocks = [f"Note: {note}" for note in reply.notes] + ([reply.answer] if reply.answer else [])
    for number, result in enumerate(reply.results, 1):
        text = " ".join(result.snippet.split())
        lines = (f"{number}. {result.title}", result.url, text, result.content)
        blocks.append("\n   ".join(line for line in lines if line))
    blocks.append(f"{len(reply.results)} results from {', '.join(reply.providers)} in {reply.latency_ms} ms")
    return "\n\n".join(blocks)

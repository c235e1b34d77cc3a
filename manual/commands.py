"""The command line, from each command's own help."""

from argparse import SUPPRESS, Action
from typing import Any

from django.core.management import get_commands, load_command_class
from django.core.management.base import CommandParser

from bowen.management.base import BowenCommand
from bowen.management.request_command import RequestCommand
from manual.markup import blocks, code, table, text


class _Recorder(CommandParser):
    """Keeps the arguments that a command adds. argparse's own help differs between versions of Python."""

    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.added: list[Action] = []

    def add_argument(self, *names: Any, **options: Any) -> Action:
        self.added.append(super().add_argument(*names, **options))
        return self.added[-1]


def commands() -> str:
    names = sorted(name for name, owner in get_commands().items() if owner == "bowen")
    loaded = {name: load_command_class("bowen", name) for name in names}
    return blocks(*(_command(name, each) for name, each in loaded.items() if isinstance(each, BowenCommand)))


def _command(name: str, command: BowenCommand) -> str:
    command.add_arguments(parser := _Recorder())
    shown = [each for each in parser.added if each.help != SUPPRESS]
    usage = " ".join(["bowen", name, *(_positional(each) for each in shown if not each.option_strings)])
    fields = ""
    if isinstance(command, RequestCommand):
        shown = [each for each in shown if each.dest not in command.request_kind.model_fields]
        fields = f"Each [field of the request](fields.md#{name}) is a flag, such as `--max-chars 2000` or `--no-cache`."
    rows = [(code(_flag(each)), each.help or "") for each in shown if each.option_strings or each.help]
    arguments = table(("Argument", "Meaning"), rows) if rows else ""
    return blocks(f"## {name}", f"```text\n{usage}\n```", text(command.help), fields, arguments)


def _placeholder(action: Action) -> str:
    if action.choices:
        return f"{{{','.join(action.choices)}}}"
    return str(action.metavar or action.dest.upper())


def _positional(action: Action) -> str:
    forms = {"?": "[{}]", "*": "[{}...]", "+": "{}..."}
    return forms.get(str(action.nargs), "{}").format(_placeholder(action))


def _flag(action: Action) -> str:
    # A bar would end the table's cell on a code host, even in a code span.
    argument = [] if action.nargs == 0 else [_placeholder(action).replace("|", " or ")]
    return " ".join([*action.option_strings, *argument])

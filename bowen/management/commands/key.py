import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from balancer.backoffice.jobs.forecast import credits_of_keys
from balancer.states.sources import StoredStates
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand, as_table
from pagetext.characters import one_line
from providers.keys import split_keys
from providers.models import ApiKey, Provider
from providers.stray_keys import refuse_stray_keys


class Command(BowenCommand):
    help = "List, add and revoke provider keys. A key is never printed, and never taken as an argument."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["list", "add", "revoke"])
        parser.add_argument("subject", nargs="*", metavar="PROVIDER|ID", help="add takes a provider, revoke ids.")
        parser.add_argument("--label", default="", help="For add: a note for yourself.")
        parser.add_argument("--account", default="", help="For add: keys with one account share quota and rate.")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        match options["action"], options["subject"]:
            case "list", []:
                self._list()
            case "add", [name]:
                self._add(name, label=one_line(options["label"]), account=one_line(options["account"]))
            case "revoke", [_, *_] as ids if all(each.isdecimal() and len(each) < 18 for each in ids):
                self._revoke({int(each) for each in ids})
            case _:  # rejected here, since argparse's error would print a key that was passed as an argument
                raise CommandError(
                    "Use `bowen key list`, `bowen key add PROVIDER` with the keys on stdin, or `bowen key revoke ID`."
                )

    def _list(self) -> None:
        credits = {credit.key.pk: credit for credit in credits_of_keys()}
        table = [("ID", "PROVIDER", "KEY", "STATE", "USED", "LEFT", "LABEL")]
        states = StoredStates()
        for key in ApiKey.objects.select_related("provider"):
            credit, state = credits.get(key.pk), states.of(key).code
            amounts = (credit.used, credit.left) if credit else (None, None)
            used, left = ("-" if amount is None else f"{amount:,.0f}" for amount in amounts)
            table.append((str(key.pk), key.provider.name, key.mask, state, used, left, one_line(key.label)))
        if len(table) == 1:
            return self.say("There is no key yet. `bowen key add PROVIDER` adds some.")
        return self.stdout.write(as_table(table))

    def _add(self, name: str, **fields: str) -> None:
        try:
            provider = Provider.for_keys(name)
            ApiKey(**fields).clean_fields(exclude={field.name for field in ApiKey._meta.fields} - fields.keys())
        except ValueError as error:
            raise CommandError(f"provider: {error}.") from None
        except ValidationError as error:
            raise _bad_flag(error) from None
        try:
            keys = split_keys(getpass(f"Keys for {name}, on one line: ") if sys.stdin.isatty() else sys.stdin.read())
        except EOFError:  # Ctrl-D at the prompt
            keys = []
        except ValueError as error:
            raise CommandError(
                f"No key was added: {'stdin is not UTF-8' if isinstance(error, UnicodeError) else error}."
            ) from None
        if not keys:
            raise CommandError("There was no key on stdin.")
        try:
            refuse_stray_keys(fields["label"], fields["account"], keys)
        except ValidationError as error:
            raise _bad_flag(error) from None
        result = provider.add_keys(keys, source="command line", **fields)
        self.stdout.write(
            f"{name}: {len(result.added)} added, {result.doubled} doubled, {len(result.doubtful)} doubtful."
        )
        if result.doubtful:
            held = (f"{mask} looks like a key for {owner}" for mask, owner in result.doubtful)
            raise CommandError(f"Not added: {'; '.join(held)}.")

    def _revoke(self, ids: set[int]) -> None:
        keys = ApiKey.objects.in_bulk(ids)
        if missing := ids - keys.keys():
            raise CommandError(f"There is no key with id {min(missing)}. `bowen key list` shows the ids.")
        for key in keys.values():
            self.stdout.write(f"{key} is deleted. If it has leaked, revoke it with the provider too.")
            key.delete()


def _bad_flag(error: ValidationError) -> CommandError:
    return CommandError(f"--{next(iter(error.message_dict))}: {error.messages[0]}")

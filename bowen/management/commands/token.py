from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from balancer.models import Client
from balancer.models.anonymous import TOKENS_REQUIRED
from balancer.models.client import parse_grace
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand


class Command(BowenCommand):
    help = "Make a client or replace its token. Prints only the token, which is not stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--admin", action="store_true", help="The token may also manage Bowen and read the audit.")
        parser.add_argument("--grace", default="0s", help="How long the old token goes on working, such as 1h.")
        parser.add_argument("--revoke", action="store_true", help="End the client's tokens, and make no new one.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            grace = parse_grace(options["grace"])
        except ValueError as error:
            raise CommandError(f"--grace: {error}.") from None
        prepare()
        client = Client.objects.filter(name=options["name"]).first() or Client(name=options["name"])
        if options["revoke"]:
            if not client.pk:
                raise CommandError(f"There is no client named {client.name!r}.")
            client.revoke_token()
            return self.say(f"{client} has no token now.")
        try:
            client.clean_fields()
        except ValidationError as error:
            raise CommandError(f"name: {error.messages[0]}") from None
        client.is_admin |= options["admin"]
        token = client.issue_token(grace)
        if client.ended_anonymous:
            self.say(str(TOKENS_REQUIRED))
        return self.stdout.write(token)

import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from axes.utils import reset
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand


class Command(BowenCommand):
    help = "Set a staff password, typed twice or read from stdin. It ends that user's logins and any lock-out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", default="admin")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        name, staff = options["user"], User.objects.filter(is_staff=True).order_by("username")
        user = staff.filter(username=name).first()
        if user is None and name == "admin" and not User.objects.exists():  # before the first `bowen serve`
            user = User(username=name, is_staff=True, is_superuser=True)
        if user is None:
            known = ", ".join(staff.values_list("username", flat=True)) or "none"
            raise CommandError(f"No member of staff has that name (there are: {known}). See `bowen createsuperuser`.")
        password = _ask(name)
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        user.set_password(password)
        user.save()
        reset(username=name)
        self.stdout.write(f"The password of {name} is set." + ("" if user.is_active else " The user is switched off."))


def _ask(name: str) -> str:
    try:
        if not sys.stdin.isatty():
            password = sys.stdin.readline().rstrip("\r\n")
        elif (password := getpass(f"New password for {name}: ")) != getpass("Again: "):
            raise CommandError("The two differ. Nothing was changed.")
        password.encode()
    except (EOFError, UnicodeError):
        password = ""
    if not password:
        raise CommandError("No password was given. Type one, or send it on stdin as UTF-8.")
    return password

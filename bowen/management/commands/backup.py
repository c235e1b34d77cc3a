import os
import sqlite3
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from bowen.bootstrap import prepare
from bowen.config.files import kept_secret
from bowen.management.base import BowenCommand


class Command(BowenCommand):
    help = "Copy the SQLite database and the secrets that open it into a new folder, safely while Bowen runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="It must not exist. To restore, make it BOWEN_HOME.")
        parser.add_argument("--without-secrets", action="store_true", help="Leave the encryption keys out.")

    def handle(self, *args: Any, **options: Any) -> None:
        folder: Path = options["folder"]
        if connection.vendor != "sqlite":
            raise CommandError("Back PostgreSQL up with pg_dump, and keep BOWEN_ENCRYPTION_KEYS with the dump.")
        prepare()
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"{folder} cannot be made: {os.strerror(error.errno or 0)}.") from None
        with closing(sqlite3.connect(folder / "bowen.sqlite3")) as copy:
            connection.connection.backup(copy)
        if not options["without_secrets"]:
            kept_secret(folder / "encryption_keys", lambda: ",".join(settings.BOWEN_ENCRYPTION_KEYS))
            kept_secret(folder / "secret_key", lambda: settings.SECRET_KEY)
            self.stderr.write("This backup can decrypt your provider keys. Guard it as you do them.", str)
        self.stdout.write(f"Backed up to {folder}")

import os
import shutil
import sqlite3
from argparse import ArgumentParser
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from balancer.backoffice.restores import mark_as_backup
from bowen.bootstrap import check_encryption_key, prepare
from bowen.config.files import kept_secret
from bowen.management.base import BowenCommand
from providers.models import Vault

_SETTINGS_FILES = ("config.yaml", "keys.json")


class Command(BowenCommand):
    help = "Copy the SQLite database, its secrets, settings files and spool into a new folder, safely while Bowen runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="It must not exist. To restore, make it BOWEN_HOME.")
        parser.add_argument("--without-secrets", action="store_true", help="Leave the encryption keys out.")

    def handle(self, *args: Any, **options: Any) -> None:
        folder: Path = options["folder"]
        if connection.vendor != "sqlite":
            raise CommandError("Back PostgreSQL up with pg_dump, and keep BOWEN_ENCRYPTION_KEYS with the dump.")
        # A database is copied as it is, so that the version which wrote it can open the copy.
        if Vault._meta.db_table in connection.introspection.table_names():
            check_encryption_key()
        else:
            prepare()
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"{folder} cannot be made: {os.strerror(error.errno or 0)}.") from None
        _copy_spool(folder)  # first, so that a row which leaves it meanwhile is in the database's copy
        with closing(sqlite3.connect(folder / "bowen.sqlite3")) as copy:
            connection.connection.backup(copy)
            mark_as_backup(copy)
        files = [name for name in _SETTINGS_FILES if (settings.BOWEN_HOME / name).is_file()]
        if options["without_secrets"]:
            for name in files:
                self.say(f"{name} may hold secrets, so it is left out. Put it back when you restore.")
        else:
            for name in files:
                shutil.copy(settings.BOWEN_HOME / name, folder)
            kept_secret(folder / "encryption_keys", lambda: ",".join(settings.BOWEN_ENCRYPTION_KEYS))
            kept_secret(folder / "secret_key", lambda: settings.SECRET_KEY)
            self.say("This backup can decrypt your provider keys. Guard it as you do them.")
        self.stdout.write(f"Backed up to {folder}")


def _copy_spool(folder: Path) -> None:
    for pattern in ("*.json", "*.damaged"):
        for file in (settings.BOWEN_HOME / "spool").glob(pattern):
            (folder / "spool").mkdir(mode=0o700, exist_ok=True)
            with suppress(FileNotFoundError):  # a running process has stored it
                shutil.copy(file, folder / "spool")

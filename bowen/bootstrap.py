"""Makes the data folder ready for use, safely when several processes start at once."""

import pkgutil
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import OperationalError, connection
from filelock import FileLock

from balancer.backoffice.restores import announce_restore
from balancer.recordings.file import BadFile, load_replay_file
from bowen.config import environment
from bowen.config.errors import DatabaseUnavailable, SettingsError
from bowen.config.importer import import_settings
from providers.encryption import WrongEncryptionKey
from providers.keys import is_placeholder
from providers.models import Vault

_ADVISORY_LOCK = 0x626F77656E  # "bowen"


def prepare(*, serving: bool = False) -> list[str]:
    """Migrates, verifies the encryption key, and imports the settings. Returns warnings, or raises SettingsError."""
    with setup_lock():
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA journal_mode=WAL")
        if not _migrated():
            call_command("migrate", verbosity=0, skip_checks=True)
        check_encryption_key()
        announce_restore()
        return import_settings(settings.BOWEN_FILE, serving=serving)


def check_encryption_key() -> None:
    """Raises SettingsError if it is not the key of this database."""
    try:
        Vault.pepper()
    except WrongEncryptionKey as error:
        raise SettingsError(str(error)) from None


def check_replay_file() -> None:
    """Loads the file that BOWEN_REPLAY names, if any. Raises SettingsError."""
    try:
        if settings.BOWEN_REPLAY:
            load_replay_file(settings.BOWEN_REPLAY)
    except BadFile as error:
        raise SettingsError(f"BOWEN_REPLAY: {error}") from None


def create_first_admin() -> str | None:
    """Creates the user `admin` if there is no user yet. Returns the password if it was generated."""
    if (given := environment.text("BOWEN_ADMIN_PASSWORD")).startswith("${") and is_placeholder(given):
        given = ""  # an unexpanded placeholder, which anyone could guess
    with setup_lock():
        if User.objects.exists():
            return None
        password = given or secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
    return None if given else password


@contextmanager
def setup_lock() -> Iterator[None]:
    """Holds a lock that excludes other processes on this machine and, on PostgreSQL, other nodes."""
    with FileLock(settings.BOWEN_HOME / "prepare.lock"):
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise DatabaseUnavailable(f"The database cannot be opened: {' '.join(str(error).split())}") from None
        if connection.vendor == "sqlite":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def _migrated() -> bool:
    """Whether every migration has been applied, judged by name only.

    Django's own check imports every migration, which would slow the start of `bowen stdio` in an editor.
    """
    if "django_migrations" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied = set(cursor.fetchall())
    return all(
        (app.label, module.name) in applied
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    )

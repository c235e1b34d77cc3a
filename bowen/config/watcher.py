"""Imports the settings files again whenever they change."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import structlog
from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connection

from bowen.bootstrap import setup_lock
from bowen.config.errors import DatabaseUnavailable, SettingsError
from bowen.config.files import config_file, keys_file
from bowen.config.importer import import_settings
from bowen.config.notices import report_refusal
from bowen.config.yaml_file import read_yaml

_DEBOUNCE = 0.5
_LOOK_EVERY = 0.2

log = structlog.get_logger(__name__)


class _Stamp(NamedTuple):
    inode: int
    changed_at: float
    size: int


async def watch_files(*, serving: bool) -> None:
    """Polls the settings files' inode, time and size, and imports the files when they change.

    Unlike file system events, polling works for replaced files, swapped links and mounted volumes, and is not triggered
    by writes to the database in the same folder.
    """
    seen = await asyncio.to_thread(_stamps, serving)
    # A file changed during startup.
    if any(stamp and stamp.changed_at >= settings.BOWEN_FILE.read_at for stamp in seen):
        seen = []
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        if (stamps := await asyncio.to_thread(_stamps, serving)) != seen:
            await asyncio.sleep(_DEBOUNCE)
            if await asyncio.to_thread(_stamps, serving) == stamps and await asyncio.to_thread(_reload, serving):
                seen = stamps


def _stamps(serving: bool) -> list[_Stamp | None]:
    return [_stamp(file) for file in (config_file(), keys_file(nearby=serving))]


def _stamp(file: Path | None) -> _Stamp | None:
    try:
        stat = file.stat() if file else None
    except OSError:
        return None
    return _Stamp(stat.st_ino, stat.st_mtime, stat.st_size) if stat else None


def _reload(serving: bool) -> bool:
    """Imports the changed files. Returns False if the database is unavailable, so that the import is tried again."""
    try:
        with setup_lock():
            _import_or_refuse(serving)
    except (DatabaseUnavailable, Error):
        return False
    finally:
        connection.close()
    return True


def _import_or_refuse(serving: bool) -> None:
    try:
        file = read_yaml(config_file())
        import_settings(file, serving=serving)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:  # whatever the cause, the watcher must outlive it, and say that the file is not in use
        is_explained = isinstance(error, SettingsError)
        message = str(error) if is_explained else f"The settings could not be imported ({type(error).__name__})."
        log.error(f"{message} The last good settings stay in use.")
        if serving:
            report_refusal(message)
        return
    new, running = file.document, settings.BOWEN_FILE.document
    if (new.server, new.metrics, new.cache.redis) != (running.server, running.metrics, running.cache.redis):
        log.warning("Changes to server, metrics and cache.redis take effect at the next start")
    log.info("Settings reloaded")

"""Imports the settings files again whenever they change."""

import asyncio
from pathlib import Path

import structlog
from django.conf import settings
from django.db import Error, connection

from bowen.config.errors import DatabaseAway, SettingsError
from bowen.config.files import config_file, keys_file
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.preparation import alone

_DEBOUNCE = 0.5
_LOOK_EVERY = 0.2

log = structlog.get_logger(__name__)


async def watch_files(*, serving: bool) -> None:
    """Looks at the files' times and sizes. Unlike change events, that also works for replaced files, swapped
    links and mounted volumes, and costs nothing when the database beside them is busy."""
    seen = await asyncio.to_thread(_stamps, serving)
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        if (stamps := await asyncio.to_thread(_stamps, serving)) != seen:
            await asyncio.sleep(_DEBOUNCE)
            if await asyncio.to_thread(_stamps, serving) == stamps and await asyncio.to_thread(_reload, serving):
                seen = stamps


def _stamps(serving: bool) -> list[object]:
    return [_stamp(file) for file in (config_file(), keys_file(nearby=serving))]


def _stamp(file: Path | None) -> object:
    try:
        stat = file.stat() if file else None
    except OSError:
        return None
    return stat and (file, stat.st_ino, stat.st_mtime_ns, stat.st_size)


def _reload(serving: bool) -> bool:
    """False if it should be tried again."""
    try:
        file = read_yaml(config_file())
        with alone():
            import_settings(file, serving=serving)
    except (DatabaseAway, Error):
        return False
    except SettingsError as error:
        log.error(f"{error} The last good settings stay in use.")
        return True
    finally:
        connection.close()
    new, running = file.document, settings.BOWEN_FILE.document
    if (new.server, new.metrics, new.cache.redis) != (running.server, running.metrics, running.cache.redis):
        log.warning("Changes to server, metrics and cache.redis take effect at the next start")
    log.info("Settings reloaded")
    return True

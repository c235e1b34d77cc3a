"""Celery's broker without Redis: a folder with a file for each waiting task.

Kombu's filesystem transport leaves an empty file whenever the disk is full, and each such file crashes the worker. Here
files are written atomically, and an unreadable one is dropped. That is safe, since every task is periodic.
"""

import os
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from urllib.parse import quote

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):  # type: ignore[misc]
    @property
    def _folder(self) -> Path:
        return Path(self.connection.client.transport_options["folder"])

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        # Tasks have no arguments, so a new message replaces a queued one for the same task. The folder stays small.
        name = quote(message["headers"]["task"], safe="")
        draft = self._folder / f"{name}.{os.getpid()}.draft"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(dumps(message), "utf-8")
            draft.replace(self._folder / f"{name}.{queue}.msg")
        except OSError:  # safe to ignore: the web process reports a full disk and late checks
            with suppress(OSError):
                draft.unlink()

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for file in self._files(queue):
            with suppress(OSError, ValueError):  # another worker took it, or it is damaged
                content = file.read_bytes()
                file.unlink()
                message: dict[str, Any] = loads(content)
                return message
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._files(queue))

    def _purge(self, queue: str) -> int:
        files = self._files(queue)
        for file in files:
            file.unlink(missing_ok=True)
        return len(files)

    def _files(self, queue: str) -> list[Path]:
        return sorted(self._folder.glob(f"*.{queue}.msg"))


class Transport(virtual.Transport):  # type: ignore[misc]
    Channel = Channel
    driver_type = driver_name = "folder"
    default_port = 0

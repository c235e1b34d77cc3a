"""The Celery app and its scheduler. Its broker is Redis when there is one, and otherwise a folder."""

import os
import time
import warnings
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from celery.beat import Scheduler
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bowen.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks import the whole admin
# These variables override Celery's settings, and the shell may have set them for another project.
for _name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND", "LOADER", "CONFIG_MODULE"):
    os.environ.pop(f"CELERY_{_name}", None)
warnings.simplefilter("ignore", SecurityWarning)  # it warns of pickle as root, but only JSON is accepted

_LONGEST_FIRST_WAIT = 300.0  # so that an hourly task also runs in a process that never lasts an hour


class MonotonicScheduler(Scheduler):  # type: ignore[misc]
    """Beat on the monotonic clock. Celery's own scheduler sends nothing for as long as the clock was set back."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._next_runs: dict[str, float] = {}

    def tick(self) -> float:
        """Sends the tasks that are due, and returns the seconds until the next one."""
        for name, entry in self.schedule.items():
            now, every = time.monotonic(), float(entry.schedule.seconds)
            if self._next_runs.setdefault(name, now + min(every, _LONGEST_FIRST_WAIT)) <= now:
                self._next_runs[name] = now + every
                self.apply_entry(entry, producer=self.producer)
        return max(0.0, min(self._next_runs.values()) - time.monotonic())


def _broker() -> dict[str, object]:
    if settings.BOWEN_REDIS_URL:
        options = {"global_keyprefix": "bowen:celery:", "socket_timeout": 10, "socket_connect_timeout": 3}
        url = urlsplit(settings.BOWEN_REDIS_URL)
        if url.scheme == "rediss" and "ssl_cert_reqs=" not in url.query:  # unlike redis-py, kombu would not verify
            url = url._replace(query=f"{url.query}&ssl_cert_reqs=required".lstrip("&"))
        return {"broker_url": url.geturl(), "broker_transport_options": options}
    return {
        "broker_url": "localhost",
        "broker_transport": "bowen.serving.folder_broker:Transport",
        "broker_transport_options": {"folder": str(settings.BOWEN_HOME / "broker" / "queue")},
    }


app = Celery("bowen", include=["bowen.serving.tasks"])
app.conf.update(
    _broker(),
    task_default_queue="bowen",
    task_ignore_result=True,
    result_expires=None,  # or Celery schedules a task of its own to delete results
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


def _keep_our_logging(**_: object) -> None:
    """Stops Celery from setting up logging, which it skips when this signal has a receiver."""


setup_logging.connect(_keep_our_logging)

"""Applies the audit's retention from the commands that search with no server, and so with no scheduler."""

import asyncio

import structlog
from django.conf import settings
from django.db import Error, connection

from balancer.models import AuditSettings

_LOOK_EVERY = 3600

log = structlog.get_logger(__name__)


def apply_retention_once() -> None:
    """Blocks. A failure is only logged, since the command's own work does not depend on it."""
    try:
        if not settings.BOWEN_REPLAY and AuditSettings.load().retention_days:
            from balancer.backoffice.jobs.cleanup import apply_overdue_retention  # only a retention loads the jobs

            apply_overdue_retention()
    except (Error, OSError) as error:
        log.warning("The audit's retention was not applied", cause=type(error).__name__)
    finally:
        connection.close()


async def keep_retention() -> None:
    while True:
        # Shielded, or a command that ends at once would cancel the work while it waits for a thread.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, apply_retention_once))
        await asyncio.sleep(_LOOK_EVERY)

"""Reports a fault while the scheduled health checks are overdue, unless they have never run."""

import asyncio
from contextlib import suppress

from django.db import Error

from balancer.backoffice.jobs.checks import HEARTBEAT, LATE_AFTER, checks_are_late
from balancer.core import faults
from balancer.core.faults import Kind
from balancer.gateway import Gateway
from balancer.models import Heartbeat

_LOOK_EVERY = 3.0


async def watch_checks(gateway: Gateway) -> None:
    await asyncio.sleep(LATE_AFTER.total_seconds())  # give the checks time to run after startup
    while True:
        with suppress(Error):  # a database outage is reported separately
            faults.report_if(await gateway.database.run(_have_stopped), Kind.CHECKS_LATE)
        await asyncio.sleep(_LOOK_EVERY)


def _have_stopped() -> bool:
    return checks_are_late() and Heartbeat.objects.filter(job=HEARTBEAT).exists()

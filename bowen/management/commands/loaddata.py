from typing import Any

from auditlog.context import disable_auditlog
from django.core.management.commands import loaddata

from balancer.storage.owner_names import reserve_ids


class Command(loaddata.Command):
    """Django's `loaddata` with change logging off, since the dump already contains its own change history."""

    def handle(self, *labels: str, **options: Any) -> None:
        with disable_auditlog():
            super().handle(*labels, **options)
        reserve_ids()

from typing import Any

from auditlog.context import disable_auditlog
from django.core.management.commands import loaddata


class Command(loaddata.Command):
    """Django's own, except that what it loads is no change: the dump brings its history along."""

    def handle(self, *labels: str, **options: Any) -> None:
        with disable_auditlog():
            super().handle(*labels, **options)

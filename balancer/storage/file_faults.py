"""Passes the settings file's faults from the process that imports it to every process that answers /status."""

from balancer.core import faults
from balancer.core.faults import Kind
from balancer.models import FileFault, Revision


def store_file_fault(kind: Kind, detail: str) -> bool:
    """Stores the fault, or ends it if `detail` is empty. Returns whether that changed anything."""
    rows = FileFault.objects.filter(kind=kind)
    if (rows.values_list("detail", flat=True).first() or "") == detail:
        return False
    if detail:
        FileFault.objects.update_or_create(kind=kind, defaults={"detail": detail})
    else:
        rows.delete()
    Revision.bump(Revision.Topic.CONFIG)
    return True


def report_file_faults() -> None:
    stored = dict(FileFault.objects.values_list("kind", "detail"))
    for kind in (Kind.FILE_REFUSED, Kind.FILE_MISTAKES):
        faults.report_if(kind in stored, kind, stored.get(kind, ""))

"""Checks a few consecutive seals against their entries, rows and receipts."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from balancer.backoffice.sealing.findings import SealFinding
from balancer.backoffice.sealing.signing import ChainEntry, Signer, root_of
from balancer.backoffice.sealing.sources import SOURCES, Contents
from balancer.models import Seal, SealEntry


class Group(Contents):
    """Consecutive seals whose signatures are valid, loaded with their entries, rows and deletion receipts."""

    def __init__(self, signer: Signer, seals: Sequence[Seal]) -> None:
        super().__init__(seals)
        self._signer, self._seals = signer, seals
        receipts = Seal.objects.filter(number__in={each.receipt for each in self.entries.values() if each.receipt})
        self._deleted = {each.number: each.deleted for each in receipts if each.mac == signer.mac(each)}

    def findings(self) -> Iterator[SealFinding]:
        for seal in self._seals:
            yield from self._of_seal(seal)
        for source in SOURCES.values():
            if source.has_position:
                claimed = source.model.objects.filter(position__range=(self._seals[0].first, self._seals[-1].last))
                for pk in claimed.order_by("position").values_list("pk", flat=True).iterator():
                    if (source.kind, str(pk)) not in self.rows:
                        yield stray(source.kind, str(pk))

    def times(self) -> Iterator[tuple[ChainEntry, datetime]]:
        """Each entry whose row still exists, with the row's time, or the seal's time if that is earlier."""
        for seal in self._seals:
            for entry, values in self.remaining(seal):
                yield entry, min(values[SOURCES[entry.kind].time] or seal.created_at, seal.created_at)

    def _of_seal(self, seal: Seal) -> Iterator[SealFinding]:
        entries = [self.entries[position] for position in seal.positions if position in self.entries]
        if not entries and seal.emptied == self._signer.emptied(seal):
            return
        is_sound = True
        for position in seal.positions:
            entry = self.entries.get(position)
            if finding := self._of_entry(seal, entry) if entry else SealFinding("removed", "position", str(position)):
                is_sound = False
                yield finding
        if is_sound and root_of(entries) != seal.root:
            yield SealFinding("changed", "seal", str(seal.number))

    def _of_entry(self, seal: Seal, entry: ChainEntry) -> SealFinding | None:
        if entry.kind not in SOURCES:
            return SealFinding("changed", "position", str(entry.position))
        row, kind = self.rows.get((entry.kind, entry.row)), entry.kind
        if any(first <= entry.position <= last for first, last in self._deleted.get(entry.receipt or 0, ())):
            return SealFinding("added", kind, entry.row) if row else None
        if row is None:
            return SealFinding("removed", kind, entry.row)
        values, claimed = row
        if self._signer.digest(entry.position, kind, values) != entry.digest:
            fits_elsewhere = any(self._signer.digest(other, kind, values) == entry.digest for other in seal.positions)
            return SealFinding("moved" if fits_elsewhere else "changed", kind, entry.row)
        if SOURCES[kind].has_position and claimed != entry.position:
            return SealFinding("moved", kind, entry.row)
        return None


def stray(kind: str, row: str) -> SealFinding:
    """The finding for a row with a wrong position: "moved" if the chain has an entry for it, or else "added"."""
    return SealFinding("moved" if SealEntry.objects.filter(kind=kind, row=row).exists() else "added", kind, row)

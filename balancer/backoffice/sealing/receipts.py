"""Deletes sealed rows and, in the same transaction, appends a receipt: a seal that lists the deleted positions."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from balancer.backoffice.sealing.chain import append_seal, locked_chain
from balancer.backoffice.sealing.checks import Group
from balancer.backoffice.sealing.signing import BadKey, Signer
from balancer.backoffice.sealing.sources import SealedTable, Values
from balancer.models import Seal, SealEntry


def delete_with_receipt(source: SealedTable, batch: QuerySet[Any], reason: str) -> int:
    """Deletes a batch of rows, and returns how many.

    A row that no longer matches its seal is deleted too, but gets no receipt. Otherwise someone could backdate a row,
    and retention would make its removal look legitimate.
    """
    with locked_chain() as chain:
        rows = list(source.read(batch))
        source.model.objects.filter(pk__in=[values["id"] for values, _ in rows]).only("pk").delete()
        try:
            signer = Signer(chain)
        except BadKey:  # erasure must work even with an unusable key, so skip the receipt
            return len(rows)
        if positions := _intact(signer, source, rows):
            receipt = append_seal(chain, reason=reason, deleted=_ranges(positions))
            SealEntry.objects.filter(position__in=positions).update(receipt=receipt.number)
            _empty_seals(signer, positions)
    return len(rows)


def _intact(signer: Signer, source: SealedTable, rows: Sequence[tuple[Values, int | None]]) -> list[int]:
    sealed = {position: values for values, position in rows if position is not None}
    entries = SealEntry.objects.filter(position__in=sealed, receipt=None).order_by("position")
    return [
        position
        for position, digest in entries.values_list("position", "digest")
        if digest == signer.digest(position, source.kind, sealed[position])
    ]


def _ranges(positions: Sequence[int]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for position in positions:
        if ranges and ranges[-1][1] == position - 1:
            ranges[-1][1] = position
        else:
            ranges.append([position, position])
    return ranges


def _empty_seals(signer: Signer, positions: Sequence[int]) -> None:
    """Deletes the entries of each seal that has no row left, so that retention also bounds the table of entries."""
    done = 0
    for position in positions:
        if position > done and (seal := Seal.objects.filter(last__gte=position).order_by("last", "number").first()):
            done, entries = seal.last, SealEntry.objects.filter(position__range=(seal.first, seal.last))
            is_spent = seal.mac == signer.mac(seal) and not entries.filter(receipt=None).exists()
            if is_spent and not any(Group(signer, [seal]).findings()):
                entries.delete()
                Seal.objects.filter(pk=seal.pk).update(emptied=signer.emptied(seal))

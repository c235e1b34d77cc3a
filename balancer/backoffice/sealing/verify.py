"""Verifies the whole chain in constant memory, while Bowen runs."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.db.models import F, Q, Sum
from django.utils import timezone

from balancer.backoffice.jobs.timing import claim_run
from balancer.backoffice.sealing.chain import ROWS_A_SEAL, locked_chain, waiting_count
from balancer.backoffice.sealing.checks import Group, stray
from balancer.backoffice.sealing.findings import SealFinding, Verification
from balancer.backoffice.sealing.signing import BadKey, Signer
from balancer.backoffice.sealing.sources import SOURCES
from balancer.models import Alert, Chain, Seal

MAX_FINDINGS = 20

_SEALS_A_PAGE = 200
_LATE = timedelta(hours=1)

Progress = Callable[[int, int], None]  # called with the number of entries checked so far, and the total


def verify(copies: Mapping[int, str] | None = None, progress: Progress = lambda done, total: None) -> Verification:
    """Checks every seal and row, stores the result, and raises an alert if it is bad.

    `copies` are the signatures of seals that were kept elsewhere, by number.
    """
    result = Verification()
    with locked_chain() as chain:
        beyond = list(islice(_beyond_the_end(chain), MAX_FINDINGS))
    try:
        for finding in _findings(chain, result, progress):
            if finding not in result.findings:
                result.findings.append(finding)
            if len(result.findings) == MAX_FINDINGS:
                break
    except BadKey:
        result.findings.append(SealFinding("changed", "key"))
    result.findings = list(dict.fromkeys([*result.findings, *beyond, *_against(copies or {})]))[:MAX_FINDINGS]
    result.waiting = waiting_count()
    Chain.objects.update(verified_at=timezone.now(), verification=result.stored())
    if result.findings:
        first = result.findings[0]
        alert = {"event": Alert.Event.AUDIT_BROKEN, "subject": f"{first.kind} {first.id}".strip()}
        Alert.objects.get_or_create(once=f"audit {' '.join(first)}", defaults=alert)
    return result


def verify_if_due() -> None:
    """The scheduled job, which verifies once a day."""
    chain = Chain.objects.first()
    # A failure stays on show until a person verifies again: it may rest on a copy of a seal that only they have.
    if chain and not chain.verification.get("findings") and claim_run("verify", every=timedelta(days=1)):
        verify()


def _findings(chain: Chain, result: Verification, progress: Progress) -> Iterator[SealFinding]:
    signer, newest = Signer(chain), datetime.fromtimestamp(0, UTC)
    stored = Seal.objects.filter(number__lte=chain.seals)
    checked, total = 0, stored.aggregate(rows=Sum(F("last") - F("first") + 1))["rows"]
    for seals in _groups(chain, signer):
        if isinstance(seals, SealFinding):
            yield seals
            continue
        group = Group(signer, seals)
        if any(group.findings()):  # A concurrent erasure can cause false findings, so check again under the lock.
            with locked_chain():
                for each in seals:
                    each.refresh_from_db(fields=["emptied"])
                found = list(islice(Group(signer, seals).findings(), MAX_FINDINGS))
            yield from found
        for entry, moment in group.times():
            result.rows += 1
            if moment < newest - _LATE:
                result.late, result.last_late = result.late + 1, (entry.kind, entry.row)
            newest = max(newest, moment)
        result.seals += len(seals)
        result.deleted += sum(each.deleted_count for each in seals)
        checked += sum(len(each.positions) for each in seals)
        progress(checked, total)


def _groups(chain: Chain, signer: Signer) -> Iterator[list[Seal] | SealFinding]:
    """Yields runs of valid seals, short enough to check at once, and a finding for each invalid seal or gap."""
    group: list[Seal] = []
    number = 0
    mac: str | None = ""  # of the seal before, or None if that cannot be trusted
    for seal in _seals_up_to(chain.seals):
        is_next = seal.number == number + 1
        is_sound = seal.mac == signer.mac(seal) and (not is_next or mac in (seal.previous, None))
        if group and not (is_next and is_sound and max(seal.last - group[0].first, len(group)) < ROWS_A_SEAL):
            yield group
            group = []
        if not is_next:
            yield SealFinding("removed", "seal", str(number + 1))
        if is_sound:
            group.append(seal)
        else:
            yield SealFinding("changed", "seal", str(seal.number))
        number, mac = seal.number, seal.mac if is_sound else None
    if group:
        yield group
    if number < chain.seals:
        yield SealFinding("removed", "seal", str(number + 1))


def _seals_up_to(last: int) -> Iterator[Seal]:
    """Yields the seals up to `last`, in pages, since one long read would block SQLite's WAL checkpoint."""
    seals, after = Seal.objects.filter(number__lte=last).order_by("number"), 0
    while page := list(seals.filter(number__gt=after)[:_SEALS_A_PAGE]):
        yield from page
        after = page[-1].number


def _beyond_the_end(chain: Chain) -> Iterator[SealFinding]:
    """Seals and rows that lie outside the chain. Call it inside `locked_chain`."""
    for seal in Seal.objects.exclude(number__range=(1, chain.seals)).order_by("number")[:MAX_FINDINGS]:
        yield SealFinding("added", "seal", str(seal.number))
    newest = Seal.objects.filter(number=chain.seals).first()
    if newest and (newest.mac, newest.last) != (chain.mac, chain.entries):
        yield SealFinding("changed", "seal", str(newest.number))
    for source in SOURCES.values():
        for outside in (Q(position__lt=1), Q(position__gt=chain.entries)) if source.has_position else ():
            for pk in source.model.objects.filter(outside).order_by("position").values_list("pk")[:MAX_FINDINGS]:
                yield stray(source.kind, str(pk[0]))


def _against(copies: Mapping[int, str]) -> Iterator[SealFinding]:
    for number, mac in sorted(copies.items()):
        stored = Seal.objects.filter(number=number).values_list("mac", flat=True).first()
        if stored != mac:
            yield SealFinding("removed" if stored is None else "differs", "seal", str(number))

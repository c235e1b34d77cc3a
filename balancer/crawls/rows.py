"""Crawl jobs in the database. Every function here blocks."""

import hashlib
import os
import zlib
from datetime import datetime
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from balancer.core.callers import Caller, ClientConfig, hash_token
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import CrawlJob
from balancer.models.client import TOKENLESS
from balancer.models.owners import Kind, Owners
from balancer.models.search_log import MAX_NAME_CHARS
from pagetext.characters import one_line

Status = CrawlJob.Status

LIFETIME = 24 * 3600.0
LEASE = 15.0  # a job that is not renewed for this long has lost its node
MAX_RUNNING = 10  # for one client
MAX_JOBS, MAX_BYTES = 1000, 256 * 2**20  # kept for one client
CLIENTS_AT_THEIR_LIMIT = 8  # the install keeps this many times as much

_NONCE_BYTES = 12


class Job(NamedTuple):
    status: str
    expires_at: float
    result: bytes  # empty unless its node ended it


def add(job_id: str, caller: Caller, now: float) -> None:
    """Stores a running job. Raises SearchError if its client or the install has no room for one."""
    client = caller.client
    delete_expired(now)
    with transaction.atomic():
        _check_room(client, now)
        CrawlJob.objects.create(
            id_hash=hash_token(job_id),
            owner=_owner(client),
            client=_name(client.name),
            app=_name(client.app),
            end_user=_name(caller.end_user),
            created_at=now,
            renewed_at=now,
            expires_at=now + LIFETIME,
        )


def renew(job_id: str, now: float) -> bool:
    """Whether the job should go on: it has not been cancelled, erased or given up."""
    return bool(_running(job_id).update(renewed_at=now))


def finish(job_id: str, status: str, result: bytes, expires_at: float) -> None:
    """Does nothing to a job that has ended."""
    nonce = os.urandom(_NONCE_BYTES)
    sealed = nonce + _cipher(job_id).encrypt(nonce, zlib.compress(result, 1), None)
    _running(job_id).update(status=status, result=sealed, size=len(sealed), expires_at=expires_at)


def find(job_id: str, client: ClientConfig, now: float) -> Job | None:
    """The client's job. One that has lost its node is marked as failed first."""
    owned = _owned(job_id, client, now)
    if (row := owned.first()) and row.status == Status.RUNNING and row.renewed_at < now - LEASE:
        _running(job_id).filter(renewed_at=row.renewed_at).update(status=Status.FAILED)
        row = owned.first()
    if not row:
        return None
    if result := bytes(row.result):
        result = zlib.decompress(_cipher(job_id).decrypt(result[:_NONCE_BYTES], result[_NONCE_BYTES:], None))
    return Job(row.status, row.expires_at, result)


def cancel(job_id: str, client: ClientConfig, now: float) -> str | None:
    """Cancels the client's job if it is running. Returns its status, or None if the client has no such job."""
    owned = _owned(job_id, client, now)
    owned.filter(status=Status.RUNNING).update(status=Status.CANCELLED)
    return owned.values_list("status", flat=True).first()


def delete_expired(now: float) -> None:
    CrawlJob.objects.filter(expires_at__lte=now).delete()


def to_erase(*, client: str = "", end_user: str = "", before: datetime | None = None) -> QuerySet[CrawlJob]:
    """The jobs that match every filter given."""
    jobs = CrawlJob.objects.filter(created_at__lt=before.timestamp()) if before else CrawlJob.objects.all()
    if any(given and not _name(given) for given in (client, end_user)):  # a blank name must not match all
        return jobs.none()
    if client:
        owner = None if _name(client) in TOKENLESS else Owners(Kind.CLIENT).by_label.get(_name(client))
        jobs = jobs.filter(owner=owner) if owner else jobs.filter(Q(client=_name(client)) | Q(app=_name(client)))
    if end_user:
        of_user = Q(end_user=_name(end_user))
        if person := Owners(Kind.USER).by_label.get(_name(end_user)):
            of_user = Q(owner=f"person-{person}") | (of_user & ~Q(owner__startswith="person-"))
        jobs = jobs.filter(of_user)
    return jobs


def _check_room(client: ClientConfig, now: float) -> None:
    own = CrawlJob.objects.filter(owner=_owner(client))
    if own.filter(status=Status.RUNNING, renewed_at__gte=now - LEASE).count() >= MAX_RUNNING:
        message = f"This client may have {MAX_RUNNING} crawls running. Wait for one to end, or cancel one."
        raise SearchError(429, ErrorCode.TOO_MANY_CALLS, message, retry_after=5)
    if _is_full(own, 1):
        message = f"This client may keep {MAX_JOBS:,} crawls, of {MAX_BYTES // 2**20} MiB in all. Each lasts a day."
        raise SearchError(429, ErrorCode.TOO_MANY_CALLS, message, retry_after=3600)
    if _is_full(CrawlJob.objects.all(), CLIENTS_AT_THEIR_LIMIT):
        raise SearchError(503, ErrorCode.OVERLOADED, "There is no room for more crawls' results.", retry_after=3600)


def _is_full(jobs: QuerySet[CrawlJob], shares: int) -> bool:
    held = jobs.aggregate(count=Count("pk"), bytes=Sum("size", default=0))
    return bool(held["count"] >= shares * MAX_JOBS or held["bytes"] >= shares * MAX_BYTES)


def _running(job_id: str) -> QuerySet[CrawlJob]:
    return CrawlJob.objects.filter(pk=hash_token(job_id), status=Status.RUNNING)


def _owned(job_id: str, client: ClientConfig, now: float) -> QuerySet[CrawlJob]:
    return CrawlJob.objects.filter(pk=hash_token(job_id), owner=_owner(client), expires_at__gt=now)


def _owner(client: ClientConfig) -> str:
    """A name for the client that stays when it is renamed. A client that needs no token may have no id."""
    return client.ledger_name if client.id else f"built-in {client.name}"


def _cipher(job_id: str) -> AESGCM:
    return AESGCM(hashlib.sha256(f"result of {job_id}".encode()).digest())


def _name(text: str) -> str:
    return one_line(text)[:MAX_NAME_CHARS]

"""Counts refused logins and tokens in memory, so that a flood of them becomes a few rows."""

import threading
from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone

from balancer.models import RefusedAccess, Sink
from pagetext.characters import one_line

MAX_NAMED = 20  # distinct (credential, address, user) keys between calls to `store`; the rest lose address and user

_lock = threading.Lock()  # the admin and the management API run in threads
_counts: Counter[tuple[str, str, str]] = Counter()


def note(credential: str, address: str, user: str = "", count: int = 1) -> None:
    key = (credential, one_line(address)[:64], user)
    with _lock:
        _counts[key if key in _counts or len(_counts) < MAX_NAMED else (credential, "", "")] += count


def note_login(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    """Counts a failed login. An unknown username is omitted, since it may be a password typed in the wrong box."""
    name = one_line(str(credentials.get("username", "")))
    address = request.META.get("REMOTE_ADDR", "") if request else ""
    note("login", address, name if User.objects.filter(username=name).exists() else "")


def any_waiting() -> bool:
    return bool(_counts)


def store() -> None:
    """Stores the counts if any sink is enabled, or else drops them. If storing fails, they are kept for next time."""
    with _lock:
        taken = dict(_counts)
        _counts.clear()
    try:
        if Sink.objects.filter(enabled=True).exists():
            RefusedAccess.objects.bulk_create(
                RefusedAccess(created_at=timezone.now(), credential=credential, address=address, user=user, count=count)
                for (credential, address, user), count in taken.items()
            )
    except Exception:
        for key, count in taken.items():
            note(*key, count)
        raise

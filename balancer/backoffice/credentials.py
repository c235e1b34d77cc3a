"""Notices an edit that would send a stored credential to a new host, for the admin and the management API."""

from typing import Any
from urllib.parse import urlsplit

from django.db import models
from django.utils.translation import gettext

from balancer.models import RankingSettings, Sink
from providers.models import Provider

# The secrets that go to a row's `url`. An alert channel has none: its secret is part of the address.
CREDENTIALS: dict[type[models.Model], tuple[str, ...]] = {RankingSettings: ("key",), Sink: ("headers", "token")}


def host_of(url: str) -> str:
    """The scheme, host and port, which are safe to show. A change of any of them changes who can read a call."""
    try:
        parts = urlsplit(url)
    except ValueError:  # the model's validation reports it
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}" if parts.netloc else ""


def credential_moves(stored: Any, edited: Any) -> list[str]:
    """A warning if saving `edited` would send a credential that was not entered again to a new host."""
    new_hosts = [host for host in _readers(edited) if host and host not in _readers(stored)]
    if not (new_hosts and _keeps_a_credential(stored, edited)):
        return []
    return [gettext("Stored credentials will be sent to a new host: %s.") % ", ".join(new_hosts)]


def _readers(row: Any) -> list[str]:
    """The hosts that can read the row's credentials."""
    if not isinstance(row, Provider):
        return [host_of(row.url)] if type(row) in CREDENTIALS else []
    host = host_of(row.base_url or (row.adapter.base_url if row.adapter else ""))
    return [host, host_of(row.proxy)] if host.startswith("http://") else [host]  # a proxy cannot see into TLS


def _keeps_a_credential(stored: Any, edited: Any) -> bool:
    if isinstance(stored, Provider):
        return stored.keys.exists()
    # A secret that is entered again is encrypted again, which never gives the same text.
    columns = (f"{name}_sealed" for name in CREDENTIALS[type(stored)])
    return any(getattr(stored, name) and getattr(stored, name) == getattr(edited, name) for name in columns)

"""What the first start after an upgrade says: which defaults moved, and the setting that restores each.

A migration leaves one row for `bowen serve` and one for `bowen stdio` in a database that has been used before.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import Model

from balancer.models import CacheSettings, Change, Imported, RankingSettings, RoutingSettings, SignInSettings
from balancer.routing.prices import ruled_out
from balancer.storage.clients import load_clients
from balancer.storage.loading import load_config
from bowen.config import environment
from providers.models import Provider

_PENDING = "moved-defaults/"


class Move(NamedTuple):
    change: str
    restored_by: str


def take_notice(command: Literal["serve", "stdio"]) -> str:
    """The notice, or "" if it is not due. The server still gives it after `bowen stdio`, whose log few people see."""
    pending = Imported.objects.filter(path__startswith=_PENDING if command == "serve" else _PENDING + command)
    deleted, _ = pending.delete()
    if not deleted or not (moves := list(_moves())):
        return ""
    lines = "".join(f"  - {move.change}\n    As before: {move.restored_by}\n" for move in moves)
    return f"\nThis upgrade moved some defaults. What you set yourself is unchanged. This is shown once.\n\n{lines}"


def _moves() -> Iterator[Move]:
    if settings.BOWEN_KEYLESS == "auto" and not environment.text("BOWEN_KEYLESS"):
        yield Move("Keyless engines do not stand in for providers that you have set up.", "BOWEN_KEYLESS=on")
    # Behind a public address, `local` never let anyone in.
    if settings.BOWEN_ANONYMOUS == "auto" and not (environment.text("BOWEN_ANONYMOUS") or settings.BOWEN_PUBLIC_URL):
        yield Move("Searching with no token ends once there is a client token or sign-in.", "BOWEN_ANONYMOUS=local")
    if _is_default(CacheSettings.load(), "shared", "cache/shared"):
        yield Move("Cached replies are shared within a team only.", "cache.shared: true")
    if _is_default(RoutingSettings.load(), "reading_first", "reading/reading_first"):
        yield Move("Bowen's own reader reads a page before any vendor does.", "reading.first: vendor")
    ranking = RankingSettings.load()
    if ranking.ranker == "remote" and _is_default(ranking, "trusted", "ranking/trusted"):
        change = "The remote ranker gets no private text, and serves no client that has allowed_providers."
        yield Move(change, "ranking.trusted: true")
    if unpriced := ", ".join(sorted(ruled_out(load_config(), load_clients()))):
        yield Move(f"Calls with a budget pass over what has no price: {unpriced}.", "a price for each, 0 if it is free")
    if any("llm_context" not in row.options for row in Provider.objects.filter(kind="brave", enabled=True)):
        change = "Evidence from Brave comes from its LLM Context endpoint, where the key's plan has it."
        yield Move(change, "the provider's option llm_context: false")
    sign_in = SignInSettings.load()
    if settings.BOWEN_OIDC_ISSUER and _is_default(sign_in, "max_age", "sso/max_age") and not _was_edited("max_age"):
        yield Move("A sign-in lasts a day, unless the issuer renews it.", "sso.max_age: 168h")
    if settings.BOWEN_OIDC_CLIENT_ID and _is_default(sign_in, "renew", "sso/renew"):
        yield Move("Bowen asks the issuer for refresh tokens, to renew sign-ins.", "sso.renew: false")
    if connection.vendor == "sqlite" and not environment.text("BOWEN_SQLITE_SYNC"):
        yield Move("SQLite waits for the disk, so a power cut loses no answered call.", "BOWEN_SQLITE_SYNC=normal")


def _is_default(row: Model, field: str, path: str) -> bool:
    """Whether neither the settings file, which has the field at `path`, nor an edit has set it."""
    return getattr(row, field) == getattr(type(row)(), field) and not Imported.objects.filter(path=path).exists()


def _was_edited(sign_in_field: str) -> bool:
    edits = Change.objects.filter(content_type__model="signinsettings", action=Change.Action.UPDATE)
    return any(sign_in_field in (changes or {}) for changes in edits.values_list("changes", flat=True))

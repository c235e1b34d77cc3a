"""Creates, checks and deletes people's tokens. Each ends in a signature, so rejecting a forgery needs no lookup."""

import hmac
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from balancer.core.callers import hash_token
from balancer.models import App, Grant, Person, Token
from providers.models import Vault, fingerprint

MAX_APPS_A_PERSON = 50  # beyond this, the oldest grant is deleted
MAX_PERSONAL_TOKENS = 20
MAX_TOKENS_A_KIND = 100  # per grant; beyond this, the oldest are deleted

_SIGNATURE_CHARS = 16
_UNUSED_APP_REMEMBERED = timedelta(days=1)
_APP_REMEMBERED = timedelta(days=180)


def new_token(kind: Token.Kind) -> str:
    start = f"{kind}{secrets.token_urlsafe(32)}"
    return start + fingerprint(start, Vault.pepper())[:_SIGNATURE_CHARS]


def is_genuine(token: str, pepper: bytes) -> bool:
    start, signature = token[:-_SIGNATURE_CHARS], token[-_SIGNATURE_CHARS:]
    if not (token.isascii() and start[:4] in Token.Kind.values):
        return False
    return hmac.compare_digest(signature, fingerprint(start, pepper)[:_SIGNATURE_CHARS])


def store_token(token: str, grant: Grant, life: timedelta, **fields: str) -> None:
    kind = token[:4]
    Token.objects.create(hash=hash_token(token), kind=kind, grant=grant, expires_at=timezone.now() + life, **fields)
    newest_first = grant.tokens.filter(kind=kind).order_by("-pk").values_list("pk", flat=True)
    Token.objects.filter(pk__in=list(newest_first[MAX_TOKENS_A_KIND:])).delete()


def connect_app(person: Person, app: App, resource: str) -> Grant:
    for old in person.grants.exclude(app=None)[MAX_APPS_A_PERSON - 1 :]:
        old.delete()
    return Grant.objects.create(person=person, app=app, resource=resource)


@transaction.atomic
def issue_personal_token(person: Person, label: str, life: timedelta) -> str:
    """Creates and returns a personal token. Only its hash is stored."""
    token = new_token(Token.Kind.PERSONAL)
    store_token(token, Grant.objects.create(person=person, label=label), life)
    return token


def delete_expired() -> None:
    """Deletes expired tokens, grants that have none left, and apps that nobody uses."""
    now = timezone.now()
    Token.objects.filter(expires_at__lt=now).delete()
    Grant.objects.filter(~Exists(Token.objects.filter(grant=OuterRef("pk")))).delete()
    idle = App.objects.filter(grants=None, enabled=True)  # disabled apps are kept, so that they stay disabled
    idle.filter(used_at=None, created_at__lt=now - _UNUSED_APP_REMEMBERED).delete()
    idle.filter(used_at__lt=now - _APP_REMEMBERED).delete()

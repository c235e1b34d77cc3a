"""Confirms a person with the issuer's refresh token, so that they need not log in again. Every function blocks."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from balancer.models import Person, Renewal, SignInSettings
from balancer.people.claims import groups_in
from balancer.people.issuer import BadToken, IssuerError, issuer
from balancer.people.issuer_groups import user_info, with_groups
from balancer.people.sign_in import sign_in
from providers.encryption import decrypt, encrypt

OFFLINE_SCOPE = "offline_access"

_GOOGLE = "https://accounts.google.com"
_MAX_TOKEN_CHARS = 16_000


def asking_for_refresh_tokens(metadata: Mapping[str, Any]) -> tuple[list[str], dict[str, str]]:
    """The scopes and the parameters that make this issuer give a refresh token at a login."""
    if metadata["issuer"] == _GOOGLE:  # it refuses the standard scope, and gives a token only with a new consent
        return [], {"access_type": "offline", "prompt": "consent"}
    return [OFFLINE_SCOPE] if OFFLINE_SCOPE in (metadata.get("scopes_supported") or ()) else [], {}


def keep_refresh_token(person: Person, tokens: Mapping[str, Any]) -> bool:
    """Stores the refresh token in the issuer's reply. Returns whether there was one."""
    token = tokens.get("refresh_token")
    if not (isinstance(token, str) and 0 < len(token) <= _MAX_TOKEN_CHARS and token.isascii()):
        return False
    fields = {"token_sealed": encrypt(token), "tried_at": timezone.now()}
    Renewal.objects.update_or_create(person=person, defaults=fields)
    return True


def renew(renewal: Renewal) -> None:
    """Sets the person's groups, team and roles from the issuer's present answer, as a login does.

    Raises BadToken or IssuerError, and then leaves the person as they are. Raises NotAdmitted as `sign_in` does.
    """
    person, row = renewal.person, SignInSettings.load()
    tokens = issuer().request_tokens({"grant_type": "refresh_token", "refresh_token": decrypt(renewal.token_sealed)})
    keep_refresh_token(person, tokens)  # first, since the issuer may have just ended the old one
    access_token = str(tokens.get("access_token"))
    # An ID token is optional in the reply to a refresh.
    claims = issuer().verify_id_token(str(tokens["id_token"])) if tokens.get("id_token") else user_info(access_token)
    if claims.get("sub") != person.subject:
        raise BadToken("it does not name this person")
    claims = with_groups(claims, access_token, row)
    if person.groups and row.rules().needs_groups and groups_in(claims, row.groups_claim) is None:
        raise IssuerError("it gave no groups")  # some give them only at a login, so this takes none away
    sign_in(claims)

"""Reads a person's name and groups from the issuer's claims."""

import re
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User


def groups_in(claims: Mapping[str, Any], claim: str) -> list[str] | None:
    """The group names in this claim, or None if it is missing. `claim` may be a dotted path."""
    value = claims.get(claim)
    if value is None:
        value = claims
        for name in claim.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
    if not isinstance(value, list | str):
        return None
    names = [value] if isinstance(value, str) else value
    return [name for name in names if isinstance(name, str) and name.isprintable()]


def has_too_many_groups(claims: Mapping[str, Any], claim: str) -> bool:
    """Whether the issuer left the groups out because they do not fit in a token, as Entra does past 200."""
    elsewhere = claims.get("_claim_names")
    return isinstance(elsewhere, Mapping) and claim in elsewhere


def identifier_in(claims: Mapping[str, Any], claim: str) -> str | None:
    """The claim's value, if it can identify a person."""
    value = claims.get(claim)
    text = str(value) if type(value) in (str, int) else ""
    return text if 0 < len(text) <= 255 and text.isprintable() else None


def name_in(claims: Mapping[str, Any]) -> str:
    email = claims.get("email") if claims.get("email_verified") is True else None
    name = User.normalize_username(str(claims.get("preferred_username") or email or claims["sub"])[:140])
    return re.sub(r"[^\w.@+-]", "_", name)[:140]

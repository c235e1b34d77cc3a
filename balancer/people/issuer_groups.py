"""Asks the issuer for a person's groups where its ID token does not hold them. Every function blocks."""

import re
from urllib.parse import urlsplit

from balancer.models import SignInSettings
from balancer.people.claims import groups_in, has_too_many_groups
from balancer.people.issuer import Claims, IssuerError, call, issuer

_GROUP_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MAX_PAGES = 12  # of 999 groups


class TooManyGroups(IssuerError):
    """The issuer left a person's groups out of the token, and they cannot be had from it in another way."""


def with_groups(claims: Claims, access_token: str, row: SignInSettings) -> Claims:
    """The claims, with the groups added if the issuer gives any. Raises IssuerError if a rule needs them in vain."""
    rules = row.rules()
    if groups_in(claims, row.groups_claim) is not None:
        return claims
    try:
        if not has_too_many_groups(claims, row.groups_claim):
            more = user_info(access_token)
            return more | claims if more.get("sub") == claims["sub"] else claims
        if rules.needs_groups:
            return claims | {row.groups_claim: _groups_from_graph(access_token, rules.named_groups)}
    except IssuerError:
        if rules.needs_groups:
            raise
    return claims


def user_info(access_token: str) -> Claims:
    """The claims at the issuer's userinfo endpoint, or none if it has no such endpoint."""
    endpoint = issuer().metadata().get("userinfo_endpoint")
    return call("GET", endpoint, headers={"authorization": f"Bearer {access_token}"}) if endpoint else {}


def _groups_from_graph(access_token: str, wanted: frozenset[str]) -> list[str]:
    """The ids of the person's groups in Microsoft Graph, which also serves Entra's userinfo endpoint."""
    if not all(map(_GROUP_ID.fullmatch, wanted)):
        raise TooManyGroups("Microsoft Graph gives groups by id, and the rules use names")
    # The token goes only to the host that it was issued for, and never to an address in a claim.
    endpoint = urlsplit(issuer().metadata().get("userinfo_endpoint") or "")
    base = f"{endpoint.scheme}://{endpoint.netloc}/"
    url, groups = f"{base}v1.0/me/transitiveMemberOf?$select=id&$top=999", []
    for _ in range(_MAX_PAGES):
        try:
            page = call("GET", url, headers={"authorization": f"Bearer {access_token}"})
            groups += [str(group["id"]) for group in page["value"]]
        except IssuerError as error:
            raise TooManyGroups(f"Microsoft Graph was asked, but {error}") from None
        except (KeyError, TypeError):
            break
        if not (url := str(page.get("@odata.nextLink") or "")):
            return groups
        if not url.startswith(base):
            break
    raise TooManyGroups("Microsoft Graph gave no whole list")

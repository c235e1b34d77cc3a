"""Recognises a person in the issuer's claims. One person's `sub` may differ between a login and an access token.

Okta's access tokens have the login name in `sub`, and the id in `uid`. Entra gives each app its own `sub`, and the
same `oid` to all. Only `sub` and the operator's subject claim ever let someone in as a known person. The other claims
may be theirs to edit, so those only keep someone out.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from balancer.core.callers import hash_token
from balancer.models import Alias, Person
from balancer.people.claims import identifier_in

_IDS = ("sub", "uid", "oid")
_NAMES = ("preferred_username", "email", "upn")


def find_by_login(claims: Mapping[str, Any], subject_claim: str) -> Person | None:
    """The person with this `sub`, or else one whom an access token created under the subject claim."""
    people = _of_this_issuer()
    if person := people.filter(subject=claims["sub"]).first():
        return person
    subject = identifier_in(claims, subject_claim)
    return people.filter(subject=subject, user__last_login=None).first() if subject else None


def find_by_token(claims: Mapping[str, Any], subject_claim: str) -> Person | None:
    people, subject = _of_this_issuer(), subject_of_token(claims, subject_claim)
    return (
        people.filter(subject=subject).first()
        or people.filter(aliases__claim=subject_claim, aliases__digest=_digest(subject_claim, subject)).first()
        or people.filter(subject=claims["sub"]).first()
    )


def subject_of_token(claims: Mapping[str, Any], subject_claim: str) -> str:
    """A token that an app got for itself has no user's id, and is known by its `sub`."""
    return identifier_in(claims, subject_claim) or str(claims["sub"])


def remember_aliases(person: Person, claims: Mapping[str, Any], subject_claim: str) -> None:
    """Stores the ids and names in these claims, each in place of the claim's earlier value."""
    stored = set(person.aliases.values_list("claim", "digest"))
    for claim, value in _identifiers(claims, (*_IDS, *_NAMES, subject_claim)).items():
        if (claim, digest := _digest(claim, value)) not in stored:
            person.aliases.filter(claim=claim).delete()
            Alias.objects.create(person=person, claim=claim, digest=digest)


def matches_someone_switched_off(claims: Mapping[str, Any], subject_claim: str, known: Person | None) -> bool:
    """Whether these claims may be those of a switched-off person other than `known`, the one whom they identify.

    A name can pass to someone else, so it counts only against a newcomer. Someone who has logged in is no second
    person that a token made, so their own switch decides.
    """
    if known and known.user.last_login:
        return False
    ids = _identifiers(claims, (*_IDS, subject_claim))
    compared = ids if known else ids | _identifiers(claims, _NAMES)
    digests = {_digest(claim, value) for claim, value in compared.items()}
    matches = Q(subject__in=compared.values()) | Q(aliases__digest__in=digests)
    if not known:
        for value in compared.values():
            matches |= Q(user__username__iexact=value) | Q(aliases__digest=_digest("email", value))
    switched_off = _of_this_issuer().filter(Q(enabled=False) | Q(user__is_active=False))
    return switched_off.exclude(pk=known.pk if known else 0).filter(matches).exists()


def _of_this_issuer() -> QuerySet[Person]:
    return Person.objects.filter(issuer=settings.BOWEN_OIDC_ISSUER)


def _identifiers(claims: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    return {name: value for name in names if (value := identifier_in(claims, name))}


def _digest(claim: str, value: str) -> str:
    """Ids are compared exactly, and names whatever their case."""
    return hash_token(value.lower() if claim in _NAMES else value)

"""Finds or creates the person for the issuer's claims, and assigns their roles and team from their groups."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from balancer.core.sign_in import SUPERUSER, SignInRules
from balancer.models import Person, SignInSettings, Team
from balancer.people.aliases import (
    find_by_login,
    find_by_token,
    matches_someone_switched_off,
    remember_aliases,
    subject_of_token,
)
from balancer.people.claims import groups_in, has_too_many_groups, name_in

_MAX_GROUPS = 1000
_GROUPS_SHOWN = 20
_LONG_AGO = datetime.fromtimestamp(0, UTC)


class NotAdmitted(Exception):
    """The person may not use Bowen. The message is safe to show to them."""


def sign_in(claims: Mapping[str, Any]) -> Person:
    """Finds or creates the person who logged in at the issuer, and updates their groups, team and roles.

    Raises NotAdmitted if they may not use Bowen. Their lost groups and roles are still removed.
    """
    with transaction.atomic():
        row = _locked_settings()
        rules, groups = row.rules(), groups_in(claims, row.groups_claim) or []
        admitted, person = rules.admits(groups), find_by_login(claims, row.subject_claim)
        if matches_someone_switched_off(claims, row.subject_claim, person):
            raise NotAdmitted(_("The user %s is switched off.") % name_in(claims))
        if admitted and not person:
            person = _create(claims, claims["sub"])
        if person:
            person.subject, person.roles_confirmed_at = claims["sub"], timezone.now()
            _update(person, rules, groups, timezone.now(), also=("subject", "roles_confirmed_at"))
            remember_aliases(person, claims, row.subject_claim)
            if rules.roles or not admitted:
                _give_roles(person.user, rules.roles_of(groups) if admitted else set())
    if not (person and admitted):
        refusal = _("%s is in no group that may use Bowen. Ask whoever runs it.") % name_in(claims)
        raise NotAdmitted(f"{refusal} {_groups_that_came(groups, row.groups_claim)}")
    if not person.user.is_active:
        raise NotAdmitted(_("The user %s is switched off.") % person)
    return person


def person_of_token(claims: Mapping[str, Any]) -> Person:
    """Finds or creates the person for an access token from the issuer. Such a token never grants a role.

    Raises NotAdmitted if they may not use Bowen.
    """
    row = SignInSettings.load()
    rules, groups = row.rules(), groups_in(claims, row.groups_claim)
    person = find_by_token(claims, row.subject_claim)
    if matches_someone_switched_off(claims, row.subject_claim, person):
        raise NotAdmitted
    if person and has_too_many_groups(claims, row.groups_claim):
        return person  # the groups of their last login decide
    admitted = rules.admits(groups or ())
    issued_at = datetime.fromtimestamp(float(claims["iat"]), UTC) if "iat" in claims else None
    # An older token must not bring back groups that a later one, or a login, took away.
    is_news = bool(issued_at and groups is not None and person and issued_at > (person.signed_in_at or _LONG_AGO))
    if is_news or (admitted and not person):
        with transaction.atomic():
            _locked_settings()
            subject = subject_of_token(claims, row.subject_claim)
            person = find_by_token(claims, row.subject_claim) or _create(claims, subject)
            _update(person, rules, groups or [], issued_at or timezone.now())
            remember_aliases(person, claims, row.subject_claim)
    if not (person and admitted):
        raise NotAdmitted
    return person


def person_of_user(user: User) -> Person:
    """The Person for a user who logs in with a password, created on first use."""
    if person := Person.objects.filter(user=user).first():
        return person
    return Person.objects.get_or_create(user=user, defaults={"team": _team(SignInSettings.load().default_team)})[0]


def _groups_that_came(groups: list[str], claim: str) -> str:
    if not groups:
        return _("The issuer sent no groups in the claim “%s”.") % claim
    shown = [group[:100] for group in groups[:_GROUPS_SHOWN]] + (["..."] if len(groups) > _GROUPS_SHOWN else [])
    return _("The issuer sent these groups: %s.") % ", ".join(shown)


def _locked_settings() -> SignInSettings:
    """Locks and returns the settings row, so that two concurrent first logins cannot create two users."""
    return SignInSettings.objects.select_for_update().get(pk=SignInSettings.load().pk)


def _create(claims: Mapping[str, Any], subject: str) -> Person:
    """An unsaved Person with a new user. A matching name or e-mail does not prove that an existing user is theirs."""
    wanted = name_in(claims)
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    user = User.objects.create_user(next(n for n in names if not User.objects.filter(username__iexact=n).exists()))
    return Person(user=user, issuer=settings.BOWEN_OIDC_ISSUER, subject=subject)


def _update(person: Person, rules: SignInRules, groups: list[str], at: datetime, also: tuple[str, ...] = ()) -> None:
    """Saves what the issuer's groups decide, and the fields in `also`."""
    named = rules.named_groups  # these go first, so that the bound on a person's groups drops none that matters
    person.groups, person.signed_in_at = sorted(groups, key=lambda group: group not in named)[:_MAX_GROUPS], at
    # With no team rules, keep a team that an operator assigned.
    if rules.admits(groups) and (rules.teams or not person.team_id):
        person.team = _team(rules.team_of(groups))
    person.save(update_fields=["groups", "signed_in_at", "team", *also] if person.pk else None)


def _team(name: str) -> Team | None:
    if (team := Team.objects.filter(name=name).first()) or not name:
        return team
    # Refuse, since without the team the person would have none of its limits.
    raise NotAdmitted(_("Your team, %s, does not exist in Bowen. Ask whoever runs it.") % name)


def _give_roles(user: User, roles: set[str]) -> None:
    user.groups.set(Group.objects.filter(name__in=roles))
    user.is_staff, user.is_superuser = bool(roles), SUPERUSER in roles
    user.save(update_fields=["is_staff", "is_superuser"])

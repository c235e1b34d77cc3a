"""The rules of single sign-on. The issuer's URL and Bowen's credentials for it are environment variables."""

from collections.abc import Iterator

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.core.sign_in import SUPERUSER, SignInRules
from balancer.models.settings import Singleton
from balancer.models.team import Team
from providers.model_fields import list_field, number_field
from providers.validators import FieldProblem, refuse_new_problems

MAX_RULES = 1000


class SignInSettings(Singleton):
    class Passwords(models.TextChoices):
        ALL = "all", _("Every user who has one")
        SUPERUSERS = "superusers", _("Superusers only")

    allowed_groups = list_field(
        _("allowed groups"),
        _("Who may come in at all; * is everyone. With none, the groups that give a role or a team."),
    )
    # Lists of pairs, since PostgreSQL does not keep the order of an object's names.
    roles = models.JSONField(_("roles"), default=list, blank=True)
    teams = models.JSONField(_("teams"), default=list, blank=True)
    default_team = models.CharField(
        _("default team"), max_length=64, blank=True, help_text=_("For people whom no group gives a team.")
    )
    groups_claim = models.CharField(
        _("groups claim"), max_length=200, default="groups", help_text=_("Such as groups or realm_access.roles.")
    )
    subject_claim = models.CharField(
        _("subject claim"),
        max_length=200,
        default="sub",
        db_default="sub",
        help_text=_("What identifies a person in the issuer's access tokens: uid for Okta, oid for Entra."),
    )
    renew = models.BooleanField(
        _("renew sign-ins"),
        default=True,
        db_default=True,
        help_text=_("Ask the issuer for refresh tokens, and use them so that people need not log in daily."),
    )
    scopes = models.CharField(_("scopes"), max_length=500, default="openid profile email")
    max_age = number_field(
        _("time between sign-ins"),
        _(
            "Seconds for which a person may search after the issuer last confirmed them. "
            "Roles and private providers last 12 hours at most."
        ),
        default=86400,
        between=(60, 366 * 86400),
    )
    password_login = models.CharField(_("password login"), max_length=10, choices=Passwords, default=Passwords.ALL)

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("sign-in")

    def clean(self) -> None:
        self.allowed_groups, self.roles, self.teams = self.allowed_groups or [], self.roles or [], self.teams or []
        if not _are_names(self.allowed_groups):
            raise ValidationError({"allowed_groups": gettext("Write a list of at most %d entries.") % MAX_RULES})
        for field in ("roles", "teams"):
            pairs = getattr(self, field)
            if not (_is_short_list(pairs) and all(_are_names(pair) and len(pair) == 2 for pair in pairs)):
                raise ValidationError({field: gettext("Write each rule as “group: name”.")})
        refuse_new_problems(self)

    def problems(self) -> Iterator[FieldProblem]:
        if not (self.roles or self.teams or self.default_team):
            return
        roles = {SUPERUSER, *Group.objects.values_list("name", flat=True)}
        for role in {role for _group, role in self.roles} - roles:
            yield FieldProblem("roles", gettext("There is no role named “%s”.") % role)
        teams = {"", *Team.objects.values_list("name", flat=True)}
        for field, team in {*(("teams", team) for _group, team in self.teams), ("default_team", self.default_team)}:
            if team not in teams:
                yield FieldProblem(field, gettext("There is no team named “%s”.") % team)

    def rules(self) -> SignInRules:
        roles, teams = (tuple((group, name) for group, name in pairs) for pairs in (self.roles, self.teams))
        for_all = self.password_login == self.Passwords.ALL
        return SignInRules(frozenset(self.allowed_groups), roles, teams, self.default_team, self.max_age, for_all)


def _is_short_list(value: object) -> bool:
    return isinstance(value, list) and len(value) <= MAX_RULES


def _are_names(value: list[object]) -> bool:
    return _is_short_list(value) and all(isinstance(each, str) and each and each.isprintable() for each in value)

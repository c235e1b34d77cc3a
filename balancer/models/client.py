"""Who may search, and how much."""

import secrets
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.core.callers import ANONYMOUS, LOCAL, hash_token
from balancer.core.policy import OPERATIONS
from balancer.models.anonymous import TokenRequirement
from balancer.models.caller_checks import clean_provider_lists, problems_of_defaults, unknown_providers
from providers.model_fields import count_field, dollars_field, list_field, rate_field
from providers.models import Provider
from providers.units import parse_seconds
from providers.validators import FieldProblem, name_problems, refuse_new_problems, validate_name

CONSOLE = "console"  # the playground and key tests
TOKENLESS = (ANONYMOUS, LOCAL, CONSOLE)


def parse_grace(text: str) -> timedelta:
    """How long an old token goes on working, such as 1h, up to ten years. Raises ValueError."""
    return timedelta(seconds=min(parse_seconds(text), 3650 * 86400))


class Client(models.Model):
    name = models.CharField(
        _("name"),
        max_length=64,
        unique=True,
        validators=[validate_name],
        help_text=_("The app, agent or person that holds the token. The audit shows this name."),
    )
    enabled = models.BooleanField(_("enabled"), default=True)
    is_admin = models.BooleanField(
        _("admin token"), default=False, help_text=_("The token may also manage Bowen and read the audit.")
    )
    # PROTECT, since deleting a team would leave its members with no limits.
    team = models.ForeignKey(
        "Team", models.PROTECT, null=True, blank=True, related_name="clients", verbose_name=_("team")
    )
    token_hash = models.CharField(max_length=64, blank=True, editable=False)
    token_hint = models.CharField(_("token"), max_length=16, blank=True, editable=False)
    old_token_hash = models.CharField(max_length=64, blank=True, editable=False)
    old_token_until = models.DateTimeField(_("old token works until"), null=True, editable=False)
    expires_at = models.DateTimeField(
        _("expires"), null=True, blank=True, help_text=_("After this time its token is refused.")
    )
    rate_limit = rate_field(_("Such as 60/min."))
    daily_limit = count_field(_("searches a day"), _("Days start at midnight UTC."))
    monthly_limit = count_field(_("searches a month"), _("Months start on the 1st, UTC."))
    run_limit = count_field(
        _("searches a run"), _("For each value of the X-Bowen-Run header. It stops an agent that loops.")
    )
    max_in_flight = models.PositiveIntegerField(
        _("calls at once"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**6)],
        help_text=_("On each node. Leave empty to let it use whatever other clients leave free."),
    )
    monthly_budget = dollars_field(
        _("monthly budget"), _("US dollars. Past it, only free and cached searches are served.")
    )
    # Names, not a relation: deleting the last allowed provider must not allow all the others.
    allowed_providers = list_field(_("allowed providers"), _("Choose none to allow all."))
    private_providers = list_field(
        _("private providers"),
        _("Those that it may name in a call. A client also has its team's."),
        db_default=models.Value([], models.JSONField()),
    )
    operations = list_field(
        _("operations"),
        _("What it may call, on any interface. Choose none to allow all."),
        db_default=models.Value([], models.JSONField()),
    )
    toolset = models.CharField(
        _("toolset"),
        max_length=100,
        blank=True,
        help_text=_("The MCP tools that it sees when it names no set, such as minimal or default,smart."),
    )
    defaults = models.JSONField(
        _("default fields"),
        default=dict,
        blank=True,
        help_text=_('Search fields for calls that leave them out, such as {"max_results": 10}.'),
    )
    created_at = models.DateTimeField(_("added"), auto_now_add=True)

    ended_anonymous = False  # whether saving this object gave the install its first token for searching

    class Meta:
        ordering = ["name"]
        verbose_name = _("client")
        verbose_name_plural = _("clients")

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        if self.token_hash and not self.is_admin:
            self.ended_anonymous |= TokenRequirement.begin()

    def clean(self) -> None:
        self.defaults = self.defaults or {}
        if not isinstance(self.defaults, dict):
            raise ValidationError({"defaults": _("Write a JSON object.")})
        clean_provider_lists(self)
        self.operations = self.operations or []
        if not isinstance(self.operations, list) or not all(each in OPERATIONS for each in self.operations):
            raise ValidationError({"operations": _("Use one of: %(kinds)s.") % {"kinds": ", ".join(OPERATIONS)}})
        refuse_new_problems(self)

    def problems(self) -> Iterator[FieldProblem]:
        yield from name_problems(self)
        if self.name not in TOKENLESS and self.name.lower() in TOKENLESS:
            advice = gettext("To limit searches that carry no token, write “%s”. Otherwise choose another name.")
            yield FieldProblem("name", advice % self.name.lower())
        yield from unknown_providers(self)
        if not self.defaults:
            return
        providers = {row.name: row for row in Provider.objects.all()}
        for message in problems_of_defaults(self.defaults, self.allowed_providers, providers):
            yield FieldProblem("defaults", message)

    @property
    def in_grace(self) -> bool:
        """Whether the client's previous token still works."""
        return bool(self.old_token_hash and self.old_token_until and self.old_token_until > timezone.now())

    @property
    def token_count(self) -> int:
        return bool(self.token_hash) + self.in_grace

    def issue_token(self, grace: timedelta = timedelta(), token: str = "") -> str:
        """Replace the token, save, and return the new token. Only its hash is stored."""
        token = token or f"bw-{secrets.token_urlsafe(32)}"
        self.old_token_hash = self.token_hash if grace else ""
        self.old_token_until = timezone.now() + grace if self.old_token_hash else None
        self.token_hash = hash_token(token)
        self.token_hint = f"...{token[-4:]}" if len(token) >= 24 else "****"
        self.save()
        return token

    def revoke_token(self) -> None:
        self.token_hash = self.token_hint = self.old_token_hash = ""
        self.old_token_until = None
        self.save()

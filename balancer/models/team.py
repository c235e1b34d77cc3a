"""A group of clients and people with one budget and one set of rules."""

from collections.abc import Iterator
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from balancer.models.caller_checks import clean_provider_lists, unknown_providers
from balancer.models.policy import PolicyRules
from providers.model_fields import dollars_field, list_field, rate_field
from providers.validators import FieldProblem, name_problems, validate_name


def _count(label: Any, least: int = 0) -> Any:
    bounds = [MinValueValidator(least), MaxValueValidator(10**9)]
    return models.PositiveIntegerField(label, null=True, blank=True, validators=bounds)


class Team(PolicyRules):
    name = models.CharField(_("name"), max_length=64, unique=True, validators=[validate_name])
    monthly_budget = dollars_field(_("monthly budget"), _("US dollars, for all its members together."))
    member_rate_limit = rate_field(_("Such as 60/min."))
    member_max_in_flight = _count(_("calls at once"), least=1)
    member_daily_limit = _count(_("searches a day"))
    member_monthly_limit = _count(_("searches a month"))
    member_run_limit = _count(_("searches a run"))
    member_monthly_budget = dollars_field(_("monthly budget of a member"), _("US dollars."))
    allowed_providers = list_field(_("allowed providers"), _("Choose none to allow all."))
    private_providers = list_field(
        _("private providers"), _("Those that it may name in a call. A client also has its team's.")
    )
    own_cache = models.BooleanField(
        _("a cache of its own"),
        default=False,
        help_text=_("Keeps its cache apart even where the cache settings share one across the install."),
    )
    created_at = models.DateTimeField(_("added"), auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("team")
        verbose_name_plural = _("teams")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        clean_provider_lists(self)
        super().clean()

    def problems(self) -> Iterator[FieldProblem]:
        yield from super().problems()
        yield from name_problems(self)
        yield from unknown_providers(self)

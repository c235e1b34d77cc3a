"""The model fields for a count, a rate or an amount of money that may be left empty, such as a limit or a price."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from providers.validators import validate_rate


def count_field(label: Any, help_text: Any) -> "models.PositiveIntegerField[int | None, int | None]":
    bounds = [MaxValueValidator(10**9)]
    return models.PositiveIntegerField(label, null=True, blank=True, validators=bounds, help_text=help_text)


def dollars_field(label: Any, help_text: Any, most: int = 10**9) -> "models.FloatField[float | None, float | None]":
    bounds = [MinValueValidator(0), MaxValueValidator(most)]
    return models.FloatField(label, null=True, blank=True, validators=bounds, help_text=help_text)


def rate_field(help_text: Any) -> "models.CharField[str, str]":
    return models.CharField(_("rate limit"), max_length=32, blank=True, validators=[validate_rate], help_text=help_text)

"""The kinds of model field that several models have. A count, a rate or an amount of money may be left empty."""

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


def number_field(
    label: Any, help_text: Any, *, default: float, between: tuple[float, float]
) -> "models.FloatField[float, float]":
    bounds = [MinValueValidator(between[0]), MaxValueValidator(between[1])]
    return models.FloatField(label, default=default, validators=bounds, help_text=help_text)


def list_field(label: Any, help_text: Any, **options: Any) -> "models.JSONField[Any, Any]":
    return models.JSONField(label, default=list, blank=True, help_text=help_text, **options)

"""Checks on the fields that list providers by name."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from providers.models import Provider
from providers.validators import FieldProblem


def checked_names(row: object, field: str) -> list[str]:
    names = getattr(row, field) or []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValidationError({field: gettext("Write a list of the names of providers.")})
    return names


def unknown_providers(row: object, field: str) -> Iterator[FieldProblem]:
    if names := getattr(row, field):
        known = set(Provider.objects.values_list("name", flat=True))
        message = gettext("There is no provider named “%s”.")
        yield from (FieldProblem(field, message % name) for name in names if name not in known)

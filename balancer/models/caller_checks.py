"""Checks on the providers that a client or a team lists, and on a client's default fields."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_RESULTS
from balancer.core.request import SearchRequest, parse
from balancer.models.scene import Scene
from providers.models import Provider
from providers.registry import ADAPTERS
from providers.validators import FieldProblem

_PROVIDER_LISTS = ("allowed_providers", "private_providers")


def clean_provider_lists(row: object) -> None:
    for field in _PROVIDER_LISTS:
        names = getattr(row, field) or []
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValidationError({field: _("Write a list of the names of providers.")})
        setattr(row, field, names)


def unknown_providers(row: object) -> Iterator[FieldProblem]:
    for field in _PROVIDER_LISTS:
        if names := getattr(row, field):
            known = set(Provider.objects.values_list("name", flat=True))
            message = _("There is no provider named “%s”.")
            yield from (FieldProblem(field, message % name) for name in names if name not in known)


def problems_of_defaults(
    defaults: Mapping[str, Any], allowed: Sequence[str], providers: Mapping[str, Provider]
) -> Iterator[str]:
    """Why a client could not really search with these default fields."""
    if unknown := defaults.keys() - (SearchRequest.model_fields.keys() - {"query", "recording", "replay"}):
        yield _("Not a search field: %s.") % ", ".join(sorted(unknown))
    try:
        usual = parse(SearchRequest, {"query": "?"}, defaults).request
    except SearchError as error:
        yield error.message
        return
    # An out-of-range max_results is clamped in a call, but refused as a default, where every call would be clamped.
    if (asked := defaults.get("max_results")) is not None and str(asked).removesuffix(".0") != str(usual.max_results):
        yield _("max_results must be from 1 to %(most)d, not %(asked)s.") % {"most": MAX_RESULTS, "asked": asked}
    scene = usual.scene
    if scene and scene.lower() != "auto" and not Scene.objects.filter(name__in=(scene, scene.lower())).exists():
        yield _("There is no such provider or scene: %s.") % scene
    yield from _problems_of_providers(usual, allowed, providers)


def _problems_of_providers(
    usual: SearchRequest, allowed: Sequence[str], providers: Mapping[str, Provider]
) -> Iterator[str]:
    adapters = ADAPTERS | {name: row.adapter for name, row in providers.items()}
    for given in usual.providers:
        name = given if given in adapters else given.lower()
        if name not in adapters:
            yield _("There is no such provider or scene: %s.") % given
        elif allowed and name not in allowed:
            yield _("“%s” is not among this client's allowed providers.") % given
        elif usual.mode == "free" and (adapter := adapters[name]) and adapter.role != "public_engine":
            yield _("Mode free uses only keyless engines, and “%s” is not one.") % given
    usable = [adapter for name in allowed if (adapter := adapters.get(name))]
    if allowed and usual.mode == "free" and not any(each.role == "public_engine" for each in usable):
        yield _("Mode free uses only keyless engines, and this client is allowed none.")
    if (
        allowed
        and usual.mode == "answer"
        and not usual.providers
        and not any(each.operations & {"answer", "write"} for each in usable)
    ):
        yield _("Mode answer needs a provider that writes answers, and this client is allowed none.")

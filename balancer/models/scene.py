"""Scenes: the orders of providers that mode `smart` chooses between."""

from collections.abc import Collection, Iterator

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.core.text import split_list
from providers.models import Provider
from providers.registry import ADAPTERS
from providers.validators import FieldProblem, name_problems, refuse_new_problems, validate_name


class Scene(models.Model):
    """An order of providers for one sort of query, used by mode `smart`."""

    name = models.CharField(_("name"), max_length=64, unique=True, validators=[validate_name])
    providers = models.CharField(
        _("providers"),
        max_length=500,
        help_text=_("Names in order, with commas between. The first two that are set up are called at once."),
    )
    keywords = models.TextField(
        _("keywords"),
        blank=True,
        help_text=_("Words or phrases that pick this scene when the caller names none, with commas between."),
    )
    include_answer = models.BooleanField(
        _("ask for an answer"), default=False, help_text=_("Ask providers that can for a short summary.")
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("scene")
        verbose_name_plural = _("scenes")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        offered, given = self.offered_providers(), split_list(self.providers)
        by_case = {name.lower(): name for name in offered}
        if (names := [name if name in offered else by_case.get(name.lower(), name) for name in given]) != given:
            self.providers = ", ".join(names)
        refuse_new_problems(self)

    def problems(self) -> Iterator[FieldProblem]:
        yield from name_problems(self)
        offered = self.offered_providers()
        for name in split_list(self.providers):
            if name not in offered:
                yield FieldProblem("providers", gettext("No provider that searches is named “%s”.") % name)
        if self.lists_only(self.private_providers()):
            advice = gettext("A scene never uses a private provider, since a call has to name one. List another.")
            yield FieldProblem("providers", advice)

    def lists_only(self, providers: Collection[str]) -> bool:
        names = split_list(self.providers)
        return bool(names) and all(name in providers for name in names)

    @staticmethod
    def private_providers() -> set[str]:
        return set(Provider.objects.filter(private=True).values_list("name", flat=True))

    @staticmethod
    def offered_providers() -> dict[str, bool]:
        """Maps each provider name that a scene can use to whether it is set up. Includes built-in kinds with no row."""
        stored = {row.name: row.adapter for row in Provider.objects.all()}
        later = {kind: adapter for kind, adapter in ADAPTERS.items() if kind not in stored and adapter.made_by_key}
        return {
            name: name in stored
            for name, adapter in (stored | later).items()
            if adapter is None or "search" in adapter.operations
        }

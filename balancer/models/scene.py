from django.db import models
from django.utils.translation import gettext_lazy as _

from providers.validators import validate_name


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

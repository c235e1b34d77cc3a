"""The settings of the whole install: one row each."""

from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


class Singleton(models.Model):
    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def load(cls) -> Self:
        return cls._default_manager.get_or_create(pk=1)[0]


class RoutingSettings(Singleton):
    retry_count = models.PositiveSmallIntegerField(
        _("retries"),
        default=2,
        validators=[MaxValueValidator(10)],
        help_text=_("Retries of an outage within one provider. Stepping past a bad key is not a retry."),
    )
    deadline = models.FloatField(
        _("deadline"),
        default=20,
        validators=[MinValueValidator(0.1), MaxValueValidator(600)],
        help_text=_("Seconds for a whole search, over all its attempts."),
    )
    long_deadline = models.FloatField(
        _("long deadline"),
        default=300,
        validators=[MinValueValidator(1), MaxValueValidator(600)],
        help_text=_("The same for answers from LLM gateways, and for crawls."),
    )
    hedge_enabled = models.BooleanField(
        _("hedging"), default=True, help_text=_("Give a slow call a rival, and take the first answer.")
    )
    breaker_enabled = models.BooleanField(
        _("breakers"), default=True, help_text=_("When off, no outage is remembered between searches.")
    )
    failure_threshold = models.PositiveSmallIntegerField(
        _("failure threshold"),
        default=5,
        validators=[MinValueValidator(1)],
        help_text=_("This many outages in a row open a breaker."),
    )
    cooldown = models.FloatField(
        _("cooldown"),
        default=30,
        validators=[MinValueValidator(0.1), MaxValueValidator(86400)],
        help_text=_("Seconds before an open breaker lets one probe through."),
    )
    monthly_budget = models.FloatField(
        _("monthly budget"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(10**9)],
        help_text=_("US dollars for all clients together. Past it, only free and cached searches are served."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("routing settings")
        default_permissions = ("view", "change")
        permissions = [("use_playground", "Can search in the playground")]


class CacheSettings(Singleton):
    enabled = models.BooleanField(_("enabled"), default=True)
    ttl = models.FloatField(
        _("lifetime"),
        default=300,
        validators=[MinValueValidator(0), MaxValueValidator(30 * 86400)],
        help_text=_("Seconds for which a reply is served again at no cost."),
    )
    max_items = models.PositiveIntegerField(
        _("most entries"),
        default=1000,
        validators=[MinValueValidator(1)],
        help_text=_("Replies kept in each process's memory."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("cache settings")
        default_permissions = ("view", "change")
        permissions = [("clear_cache", "Can clear the cache")]


class AuditSettings(Singleton):
    class Privacy(models.TextChoices):
        FULL = "full", _("Keep queries and URLs in full")
        HASHED = "hashed", _("Keep keyed hashes of them")
        NONE = "none", _("Keep neither")

    privacy = models.CharField(
        _("privacy"),
        max_length=8,
        choices=Privacy,
        default=Privacy.FULL,
        help_text=_("Applies to searches from now on. Logs never hold a query."),
    )
    retention_days = models.PositiveIntegerField(
        _("retention"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text=_("Days for which audit rows are kept. Leave empty to keep them for ever."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("audit settings")
        default_permissions = ("view", "change")

"""The settings of the whole install: one row each."""

from collections.abc import Iterator
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.core.extras import has_rerank_extra
from providers.encryption import SealedField, plain_text_of
from providers.model_fields import dollars_field, number_field
from providers.validators import FieldProblem, refuse_new_problems, validate_base_url


class Singleton(models.Model):
    class Meta:
        abstract = True
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def load(cls) -> Self:
        return cls._default_manager.get_or_create(pk=1)[0]


class RoutingSettings(Singleton):
    class Reader(models.TextChoices):
        DIRECT = "direct", _("Bowen's own reader: free, and tells no vendor")
        VENDOR = "vendor", _("The keyed providers, by priority")

    retry_count = models.PositiveSmallIntegerField(
        _("retries"),
        default=2,
        validators=[MaxValueValidator(10)],
        help_text=_("Retries of an outage within one provider. Stepping past a bad key is not a retry."),
    )
    deadline = number_field(
        _("deadline"), _("Seconds for a whole search, over all its attempts."), default=20, between=(0.1, 600)
    )
    long_deadline = number_field(
        _("long deadline"), _("The same for answers from LLM gateways, and for crawls."), default=300, between=(1, 600)
    )
    hedge_enabled = models.BooleanField(
        _("hedging"), default=True, help_text=_("Start a second call beside a slow one, and take the first answer.")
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
    cooldown = number_field(
        _("cooldown"), _("Seconds before an open breaker lets one probe through."), default=30, between=(0.1, 86400)
    )
    monthly_budget = dollars_field(
        _("monthly budget"),
        _("US dollars for all clients together. Past it, only free and cached searches are served."),
    )
    reading_first = models.CharField(
        _("first reader"),
        max_length=8,
        choices=Reader,
        default=Reader.DIRECT,
        db_default=Reader.DIRECT,
        help_text=_("Who reads a page first. The other gets what it could not read."),
    )

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("routing settings")
        permissions = [("use_playground", "Can search in the playground")]


class CacheSettings(Singleton):
    enabled = models.BooleanField(_("enabled"), default=True)
    ttl = number_field(
        _("lifetime"), _("Seconds for which a reply is served again at no cost."), default=300, between=(0, 30 * 86400)
    )
    shared = models.BooleanField(
        _("shared by all callers"),
        default=False,
        db_default=False,
        help_text=_(
            "Saves more credit, but a cached reply then tells a caller that someone else searched for the same. "
            "Off, only members of one team share replies."
        ),
    )
    max_items = models.PositiveIntegerField(
        _("most entries"),
        default=1000,
        validators=[MinValueValidator(1)],
        help_text=_("Replies kept in each process's memory."),
    )
    max_megabytes = models.PositiveIntegerField(
        _("most megabytes"),
        default=128,
        db_default=128,
        validators=[MinValueValidator(1), MaxValueValidator(65536)],
        help_text=_("The size of all replies and pages kept, in each process's memory and in Redis."),
    )

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("cache settings")
        permissions = [("clear_cache", "Can clear the cache")]


class RankingSettings(Singleton):
    class Ranker(models.TextChoices):
        LEXICAL = "lexical", _("By words: needs nothing")
        LOCAL = "local", _("A model on this machine: needs the rerank extra")
        REMOTE = "remote", _("A reranking service")

    ranker = models.CharField(_("ranker"), max_length=16, choices=Ranker, default=Ranker.LEXICAL)
    model = models.CharField(
        _("model"),
        max_length=255,
        blank=True,
        default="cross-encoder/ms-marco-MiniLM-L6-v2 + Xenova/all-MiniLM-L6-v2",
        help_text=_(
            "A name on the model hub, a folder, or the name that the service knows. Join several local models with +."
        ),
    )
    url = models.CharField(
        _("address"),
        max_length=500,
        blank=True,
        validators=[validate_base_url],
        help_text=_("The service's /rerank address. It is sent queries and the text of pages."),
    )
    key_sealed = SealedField(editable=False, blank=True)
    key: str = plain_text_of("key_sealed")
    timeout = number_field(
        _("timeout"),
        _("Seconds to wait for the model or the service. After that, the order by words stands."),
        default=2,
        between=(0.05, 60),
    )
    trusted = models.BooleanField(
        _("trusted"),
        default=False,
        db_default=False,
        help_text=_("For a service that you run. It may see private text, and serve every client."),
    )
    price = dollars_field(
        _("price"),
        _("US dollars for one call. While a budget applies, a service that is not trusted needs one."),
        most=1000,
    )

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("ranking settings")

    def clean(self) -> None:
        if self.ranker == self.Ranker.REMOTE and not self.url:
            raise ValidationError({"url": _("A reranking service needs an address.")})
        if self.ranker == self.Ranker.LOCAL and not self.model:
            raise ValidationError({"model": _("Name a model or a folder.")})
        refuse_new_problems(self)

    def problems(self) -> Iterator[FieldProblem]:
        if self.ranker == self.Ranker.LOCAL and not has_rerank_extra():
            yield FieldProblem("ranker", gettext("This needs the rerank extra. Install Bowen again, as bowen[rerank]."))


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
    # Set when a file shortens the retention, which leaves time to correct a mistake.
    deletes_nothing_until = models.DateTimeField(_("nothing is deleted until"), null=True, editable=False)
    allow_recordings = models.BooleanField(
        _("allow recordings"),
        default=False,
        db_default=False,
        help_text=_("Recordings keep queries and pages in full. Unless the audit does too, they need this switch."),
    )

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("audit settings")

    @property
    def permits_recordings(self) -> bool:
        return self.privacy == self.Privacy.FULL or self.allow_recordings

"""A provider, as operators edit it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from providers import validators
from providers.adapter import Adapter
from providers.declared.adapter import Declared
from providers.encryption import SealedField, encrypt, plain_text_of
from providers.keys import mask
from providers.model_fields import count_field, dollars_field, number_field, rate_field
from providers.models.vault import Vault, fingerprint
from providers.registry import ADAPTERS
from providers.values import Query

if TYPE_CHECKING:
    from providers.models.api_key import ApiKey

_NOTHING_DECLARED = models.Value({}, models.JSONField())


@dataclass
class AddedKeys:
    added: list["ApiKey"] = field(default_factory=list)
    doubled: int = 0
    # Keys not stored: each one's mask, and the provider that it seems to belong to.
    doubtful: list[tuple[str, str]] = field(default_factory=list)


class Provider(models.Model):
    name = models.CharField(
        _("name"),
        max_length=64,
        unique=True,
        validators=[validators.validate_name],
        help_text=_("What callers and the audit call it."),
    )
    kind = models.CharField(_("kind"), max_length=64, validators=[validators.validate_kind])
    enabled = models.BooleanField(_("enabled"), default=True)
    base_url = models.CharField(
        _("address"),
        max_length=500,
        blank=True,
        validators=[validators.validate_base_url],
        help_text=_("Leave empty for the provider's own. Its keys are sent to this address."),
    )
    proxy_sealed = SealedField(editable=False, blank=True)
    proxy: str = plain_text_of("proxy_sealed")
    timeout = models.FloatField(
        _("timeout"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0.05), MaxValueValidator(600)],
        help_text=_("Seconds for one call. Leave empty for this kind's usual time."),
    )
    max_results = models.PositiveSmallIntegerField(
        _("most results"),
        default=20,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text=_("The most that it is asked for."),
    )
    priority = models.IntegerField(_("priority"), default=0, help_text=_("Lower goes first."))
    weight = number_field(
        _("weight"), _("Its share of searches among providers of equal priority."), default=1, between=(0, 1_000_000)
    )
    merge_weight = number_field(
        _("merge weight"), _("Its say when lists of results are merged."), default=1, between=(0.01, 100)
    )
    rate_limit = rate_field(_("For each key, such as 1/s or 100/min. Calls are spaced evenly."))
    monthly_limit = count_field(_("monthly limit"), _("Credits for each key. Never exceeded."))
    free_credits = count_field(
        _("free credits"), _("Credits a month that each key gets for nothing. They are used first and cost nothing.")
    )
    price = dollars_field(_("price"), _("US dollars for one credit. Leave empty for the list price."), most=1000)
    reset_day = models.PositiveSmallIntegerField(
        _("reset day"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(31)],
        help_text=_("The day of the month on which credits come back."),
    )
    reset_timezone = models.CharField(
        _("reset time zone"),
        max_length=64,
        default="UTC",
        validators=[validators.validate_timezone],
        help_text=_("The zone whose midnight starts that day."),
    )
    check_interval = number_field(
        _("check interval"),
        _("Seconds between calls to its free usage endpoint, if it has one."),
        default=60,
        between=(1, 31 * 86400),
    )
    check_failure_threshold = models.PositiveSmallIntegerField(
        _("failed checks"),
        default=3,
        validators=[MinValueValidator(1)],
        help_text=_("This many failed checks in a row open its breaker."),
    )
    options = models.JSONField(
        _("options"), default=dict, blank=True, help_text=_("Settings that only this kind has, as JSON.")
    )

    request = models.JSONField(_("request"), default=dict, db_default=_NOTHING_DECLARED, blank=True)
    response = models.JSONField(_("response"), default=dict, db_default=_NOTHING_DECLARED, blank=True)
    private = models.BooleanField(
        _("private"),
        default=False,
        db_default=False,
        help_text=_("It serves only calls that name it, from clients and teams that list it. They never fall back."),
    )
    trusted = models.BooleanField(
        _("trusted"),
        default=False,
        db_default=False,
        help_text=_("For a model that you run. It may see private sources' questions and text."),
    )

    class Meta:
        ordering = ["priority", "name"]
        verbose_name = _("provider")
        verbose_name_plural = _("providers")

    def __str__(self) -> str:
        return self.name

    @classmethod
    def for_keys(cls, name: str) -> "Provider":
        """The provider of this name, or an unsaved one if it names a built-in kind. Raises ValueError."""
        provider = cls.objects.filter(name=name).first() or cls(name=name, kind=name)
        adapter = provider.adapter
        if not adapter or not (provider.pk or adapter.base_url):
            usual = (kind for kind, each in ADAPTERS.items() if each.base_url and each.role == "vendor")
            stored = (row.name for row in cls.objects.all() if row.adapter and row.adapter.role == "vendor")
            raise ValueError(f"must be one of: {', '.join(sorted({*usual, *stored}))}")
        if adapter.role != "vendor":
            raise ValueError(f"{name} takes no key")
        return provider

    @property
    def adapter(self) -> Adapter | None:
        """Its adapter, or None when its kind's plug-in is not installed, or its stored declaration cannot be read."""
        try:
            return self._declared_adapter()
        except ValueError:
            return None

    def _declared_adapter(self) -> Adapter | None:
        adapter = ADAPTERS.get(self.kind)
        if isinstance(adapter, Declared):
            adapter = adapter.declaring(self.request, self.response)
        return adapter.with_options(self.options) if adapter and isinstance(self.options, dict) else adapter

    @property
    def credit_price(self) -> float:
        return self.price if self.price is not None else self.adapter.price if self.adapter else 0

    @property
    def keyless_scope(self) -> str:
        """The name of its quota and rate counters while it has no key."""
        return f"credits:{self.pk}"

    def clean(self) -> None:
        self.options = self.options or {}
        if not isinstance(self.options, dict):
            raise ValidationError({"options": _("Write a JSON object.")})
        self.request, self.response = self.request or {}, self.response or {}
        try:
            adapter = self._declared_adapter()
        except ValueError as error:
            raise ValidationError({getattr(error, "part", "request"): str(error)}) from None
        if adapter and (self.request or self.response) and not isinstance(adapter, Declared):
            part = "request" if self.request else "response"
            raise ValidationError({part: _("This kind is not declared. Leave this empty, or choose the kind http.")})
        if adapter and not (self.base_url or adapter.base_url or adapter.role != "vendor"):
            raise ValidationError({"base_url": _("This kind has no address of its own, so it needs one.")})
        try:
            if adapter:
                adapter.check_options(self.options)
        except ValueError as error:
            raise ValidationError({"options": str(error)}) from None
        validators.refuse_new_problems(self)

    def problems(self) -> Iterator[validators.FieldProblem]:
        yield from validators.name_problems(self)
        if self._spends_no_credit():
            for name in ("monthly_limit", "free_credits"):
                if getattr(self, name) is not None:
                    advice = gettext("This kind uses no credits, so this has no effect. Set a rate limit instead.")
                    yield validators.FieldProblem(name, advice)

    def _spends_no_credit(self) -> bool:
        if not (adapter := self.adapter) or adapter.needs_key:
            return False
        return adapter.role != "vendor" or not adapter.credits(Query(text="?", today=timezone.now().date()))

    def add_keys(self, secrets: Iterable[str], **fields: Any) -> AddedKeys:
        """Stores the new keys. A key that looks like another provider's is reported instead, so it is never sent."""
        result, pepper = AddedKeys(), Vault.pepper()
        with transaction.atomic():
            known = set(self.keys.values_list("fingerprint", flat=True) if self.pk else ())
            for secret in secrets:
                mark = fingerprint(secret, pepper)
                if mark in known:
                    result.doubled += 1
                elif owner := self.likely_owner(secret):
                    result.doubtful.append((mask(secret), owner))
                else:
                    if not self.pk:  # a new provider is saved only once it has a key
                        self.save()
                    result.added.append(
                        self.keys.create(secret_sealed=encrypt(secret), fingerprint=mark, mask=mask(secret), **fields)
                    )
                known.add(mark)
        return result

    def lacks_prefix(self, secret: str) -> bool:
        """Whether the key lacks this provider's key prefix, and does not look like another provider's key either."""
        return bool(self.adapter and not secret.startswith(self.adapter.key_prefix) and not self.likely_owner(secret))

    def likely_owner(self, secret: str) -> str | None:
        if self.kind == "tavily" and secret.startswith(("thb-", "bw-")):
            return "a relay (set TAVILY_MCP_URL)"
        adapter = self.adapter
        # Gateways and relays take keys of every shape.
        if not adapter or not adapter.base_url or (adapter.key_prefix and secret.startswith(adapter.key_prefix)):
            return None
        prefixes = ((other.key_prefix, other.label) for other in ADAPTERS.values())
        return next((label for prefix, label in prefixes if prefix and secret.startswith(prefix)), None)

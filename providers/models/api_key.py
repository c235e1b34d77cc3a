"""A provider's key, which is stored encrypted."""

from collections.abc import Collection, Iterator
from typing import Any, Self

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from providers import stray_keys, validators
from providers.encryption import SealedField, WrongEncryptionKey, decrypt
from providers.keys import WHOLLY_MASKED
from providers.model_fields import count_field, rate_field
from providers.models.provider import Provider


class ApiKey(models.Model):
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="keys", verbose_name=_("provider"))
    secret_sealed = SealedField(editable=False)
    fingerprint = models.CharField(max_length=64, editable=False)
    mask = models.CharField(_("key"), max_length=32, editable=False)
    label = models.CharField(_("label"), max_length=100, blank=True, help_text=_("A note for yourself."))
    enabled = models.BooleanField(_("enabled"), default=True)
    account = models.CharField(
        _("account"),
        max_length=64,
        blank=True,
        help_text=_("Keys of one provider with the same account share one quota and one rate."),
    )
    rate_limit = rate_field(_("Such as 1/s. Leave empty for the provider's setting."))
    monthly_limit = count_field(_("monthly limit"), _("Credits. Leave empty for the provider's setting."))
    free_credits = count_field(_("free credits"), _("Credits. Leave empty for the provider's setting."))
    source = models.CharField(_("source"), max_length=100, blank=True, editable=False)
    created_at = models.DateTimeField(_("added"), auto_now_add=True)

    label_holds_key = False  # in the database; `label` is then masked

    class Meta:
        ordering = ["provider__name", "pk"]
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        constraints = [models.UniqueConstraint(fields=["provider", "fingerprint"], name="one_row_a_key")]

    def __str__(self) -> str:
        return f"{self.provider} {self.hint}"

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any], **options: Any) -> Self:
        """Masks a key in the stored label, so that no page, reply or line of the history shows it."""
        row = super().from_db(db, field_names, values, **options)
        if not row.get_deferred_fields() and (stored := row.label):
            row.label = stray_keys.masked(stored, row._own_secret())
            row.label_holds_key = row.label != stored
        return row

    def _own_secret(self) -> list[str]:
        try:
            return [self.secret]
        except WrongEncryptionKey:
            return []

    def clean(self) -> None:
        stored_account = ApiKey.objects.filter(pk=self.pk).values_list("account", flat=True).first()
        new_account = "" if self.account == stored_account else self.account
        stray_keys.refuse_stray_keys(self.label, new_account, self._own_secret())

    @property
    def hint(self) -> str:
        """The key's mask, for display. A fully masked key gets its id appended, to tell it from others."""
        return f"{self.mask} #{self.pk}" if self.mask == WHOLLY_MASKED else self.mask

    def problems(self) -> Iterator[validators.FieldProblem]:
        if self.label_holds_key:
            advice = gettext("Its stored label holds a key, which is masked here. Save it to store the mask instead.")
            yield validators.FieldProblem("label", advice)
        provider = self.provider
        # A custom address may be a relay, whose keys can have any prefix.
        if provider.adapter and not provider.base_url and any(map(provider.lacks_prefix, self._own_secret())):
            yield validators.FieldProblem(
                "mask", gettext("Keys start with “%(prefix)s”.") % {"prefix": provider.adapter.key_prefix}
            )

    @property
    def secret(self) -> str:
        return decrypt(self.secret_sealed)

    @property
    def scope(self) -> str:
        """The name of its quota and rate counters. It omits the row's id, so adding a key again resets nothing."""
        return f"credits:{self.provider_id}:{self.account}" if self.account else self.own_scope

    @property
    def own_scope(self) -> str:
        """The `scope` that the key has when it belongs to no account."""
        return f"credits:{self.fingerprint[:24]}"

"""The form that adds provider keys."""

import re
from typing import NamedTuple

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from bowen.console.admins.base import listed
from bowen.console.forms import PlainForm
from bowen.console.widgets import SecretArea
from providers.keys import MAX_KEY_CHARS, MixedSettingsError, mask, split_keys
from providers.models import AddedKeys, ApiKey, Provider
from providers.registry import ADAPTERS
from providers.stray_keys import refuse_stray_keys
from providers.validators import demo_refuses


class DoubtfulKey(NamedTuple):
    number: int  # its place in the paste, since the masks of short keys are all alike
    mask: str
    mark: str  # stands for the key in the page
    left_out: bool


def _mark(key: str) -> str:
    return salted_hmac("pasted key", key).hexdigest()


def _key_to_replace(request: HttpRequest) -> ApiKey | None:
    given = request.GET.get("replaces", "")
    if not (re.fullmatch(r"[0-9]{1,18}", given) and roles.may_manage_keys(request.user)):
        return None
    return ApiKey.objects.filter(pk=given).first()


class PasteForm(PlainForm):
    DEMO_RULE = _("The demo takes no real key. Make one up with the word “simulated” in it, like tvly-simulated-1.")

    provider = forms.ChoiceField(label=_("Provider"))
    keys = forms.CharField(
        label=_("API keys"),
        widget=SecretArea(),
        help_text=_(
            "One or many, with new lines, commas or spaces between. They are stored encrypted and never shown again."
        ),
    )
    label = ApiKey._meta.get_field("label").formfield()
    account = ApiKey._meta.get_field("account").formfield()

    def __init__(self, request: HttpRequest) -> None:
        data = request.POST if request.method == "POST" else None
        self._left_out = request.POST.getlist("left_out")
        self.replaces = old = _key_to_replace(request)
        initial = {"provider": old.provider_id, "label": old.label, "account": old.account} if old else {}
        super().__init__(data, initial={"provider": request.GET.get("provider"), **initial})
        rows = list(Provider.objects.all())
        self._targets = {str(row.pk): row for row in rows if row.adapter and row.adapter.role == "vendor"}
        if roles.may(request.user, "add", Provider):
            taken = {row.name for row in rows} | {row.kind for row in rows}
            self._targets |= {
                kind: Provider(name=kind, kind=kind)
                for kind, adapter in ADAPTERS.items()
                if adapter.needs_key and adapter.base_url and kind not in taken
            }
        choices = [(value, row.name if row.pk else ADAPTERS[row.kind].label) for value, row in self._targets.items()]
        self.fields["provider"].choices = [("", _("Choose a provider")), *choices]  # type: ignore[attr-defined]

    def clean_provider(self) -> Provider:
        return self._targets[self.cleaned_data["provider"]]

    def clean_keys(self) -> list[str]:
        try:
            keys = split_keys(self.cleaned_data["keys"])
        except MixedSettingsError:
            problem = _("This names several settings, or one that is no key. Paste one provider's keys alone.")
            raise forms.ValidationError(problem) from None
        except ValueError:
            problem = _("Some of this is not a key. A key is at most %d ASCII letters, digits and signs.")
            raise forms.ValidationError(problem % MAX_KEY_CHARS) from None
        if not keys:
            raise forms.ValidationError(_("No key was found in this text."))
        if demo_refuses(keys):
            raise forms.ValidationError(self.DEMO_RULE)
        return keys

    def clean(self) -> None:
        given = self.cleaned_data
        refuse_stray_keys(given.get("label", ""), given.get("account", ""), given.get("keys", ()))

    @property
    def doubtful(self) -> list[DoubtfulKey]:
        """The keys that lack their provider's usual prefix."""
        return [
            DoubtfulKey(number, mask(key), _mark(key), _mark(key) in self._left_out)
            for number, key in enumerate(dict.fromkeys(self.cleaned_data["keys"]), 1)
            if self.cleaned_data["provider"].lacks_prefix(key)
        ]

    def consequences(self) -> list[str]:
        provider, odd = self.cleaned_data["provider"], [key.mask for key in self.doubtful if not key.left_out]
        warning = gettext(
            "Keys of %(vendor)s start with “%(prefix)s”, and these do not: %(keys)s. "
            "If they are another service's, adding them gives them away to %(vendor)s."
        )
        facts = {"vendor": provider.adapter.label, "prefix": provider.adapter.key_prefix, "keys": listed(odd)}
        return [warning % facts] if odd else []

    @transaction.atomic
    def save(self) -> AddedKeys:
        given = self.cleaned_data
        provider, is_new = given["provider"], not given["provider"].pk
        if is_new:
            provider = Provider.objects.get_or_create(name=provider.name, kind=provider.kind)[0]
        fields = {"label": given["label"], "account": given["account"], "source": "admin"}
        old = self.replaces if self.replaces and self.replaces.provider_id == provider.pk else None
        if old:
            fields |= {name: getattr(old, name) for name in ("rate_limit", "monthly_limit", "free_credits")}
        keys = [key for key in given["keys"] if _mark(key) not in self._left_out]
        result: AddedKeys = provider.add_keys(keys, **fields)
        if old and result.added:
            old.enabled = False
            old.save(update_fields=["enabled"])
        if is_new and not result.added:  # do not create a provider just because keys were pasted under it by mistake
            transaction.set_rollback(True)
        return result

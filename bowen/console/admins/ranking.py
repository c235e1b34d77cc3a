"""The ranker's settings, and its test."""

from asgiref.sync import async_to_sync
from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldBooleanSwitchWidget

from balancer.gateway import Gateway
from balancer.models import RankingSettings
from bowen.console.admins.base import OptionalSecretAdmin, Summary
from bowen.console.admins.settings import SingletonAdmin
from bowen.console.display import Words
from bowen.console.running import gateway_of
from bowen.console.widgets import AddressInput, SecretInput
from providers.validators import validate_key

_LOAD_SECONDS = 20


class RankingForm(forms.ModelForm):  # type: ignore[type-arg]
    new_key = forms.CharField(
        label=_("API key"),
        required=False,
        validators=[validate_key],
        widget=SecretInput(),
        help_text=_("The service's key. It is stored encrypted and never shown. Leave empty to keep it."),
    )
    drop_key = forms.BooleanField(label=_("Remove the key"), required=False, widget=UnfoldBooleanSwitchWidget())

    class Meta:
        widgets = {"url": AddressInput()}


class RankingAdmin(OptionalSecretAdmin, SingletonAdmin):
    form = RankingForm
    secret = "key"
    secret_fields = ("new_key", "drop_key")
    fieldsets = (
        (None, {"fields": ("ranker", "model", "timeout")}),
        (_("A reranking service"), {"fields": ("url", "new_key", "drop_key", "price", "trusted")}),
    )

    def summary(self, request: HttpRequest, row: RankingSettings) -> Summary:
        return [(_("A key is stored"), _("Yes") if row.key_sealed else _("No"))]

    def buttons(self, request: HttpRequest, row: RankingSettings) -> list[str]:
        if row.ranker == row.Ranker.LEXICAL or not self.has_change_permission(request, row):
            return []
        # Enter presses a form's first button, so a hidden one that only saves comes before it.
        buttons = '<button form="{0}" hidden></button><button class="bw-button" form="{0}" name="_test">{1}</button>'
        return [format_html(buttons, f"{self.opts.model_name}_form", _("Save and test"))]

    def response_change(self, request: HttpRequest, obj: RankingSettings) -> HttpResponse:
        if "_test" in request.POST and obj.ranker != obj.Ranker.LEXICAL:
            transaction.on_commit(lambda: self._test(request))
        return super().response_change(request, obj)

    def _test(self, request: HttpRequest) -> None:
        if failure := async_to_sync(_try_ranker)(gateway_of(request)):
            self.message_user(request, _("Passages are ranked by words instead. %s") % failure, "error")
        else:
            self.message_user(request, _("It works: the saved ranker scored two texts."), "success")


async def _try_ranker(gateway: Gateway) -> Words:
    """Why the running process cannot use the saved ranker, or ""."""
    await gateway.catch_up()
    ranking = gateway.ranking
    if ranking.config.ranker == "lexical":
        demo = _("The demo calls only its own simulators.")
        return demo if settings.BOWEN_DEMO else _("Its stored settings cannot be read.")
    if failure := await ranking.ready(_LOAD_SECONDS):
        return failure
    texts = ["Clay dries slowly.", "The moon raises the tides."]
    return " ".join((await ranking.order("ocean tides", texts, ranking.config.timeout + 1))[1])

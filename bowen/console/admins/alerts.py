"""Alerts, and the channels that they are sent to."""

from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice.jobs.stored_text import translated
from balancer.models import Alert, AlertChannel
from bowen.console import display
from bowen.console.admins.base import ReadOnlyAdmin, Summary, SwitchedAdmin, column, time_column
from bowen.console.widgets import SecretInput
from providers.models import ApiKey, Provider

_TONES: dict[str, display.Tone] = {
    "key_back": "good",
    "provider_back": "good",
    "sink_back": "good",
    "credit_low": "warn",
}


def _pages_by_name() -> dict[str, str]:
    """Each provider's and key's admin URL, by name. An alert outlives its subject, so it stores only the name."""
    rows: list[Provider | ApiKey] = [*Provider.objects.all(), *ApiKey.objects.select_related("provider")]
    return {str(row): display.admin_url(row) for row in rows}


def _about(alert: Alert, pages: dict[str, str]) -> str:
    subject = display.link(pages[alert.subject], alert.subject) if alert.subject in pages else alert.subject
    return display.detailed(subject, translated(alert.detail))


class AlertAdmin(ReadOnlyAdmin):
    intro = _("What changed for the worse or the better. Each alert is sent once to every alert channel.")
    list_filter = ("event",)
    search_fields = ("subject",)
    fields = ("time", "kind", "sent_to")
    readonly_fields = fields
    time = time_column(_("Time"), "created_at")

    def get_list_display(self, request: HttpRequest) -> list[object]:
        pages = cache(_pages_by_name)
        return ["time", "kind", column(_("About"), lambda alert: _about(alert, pages())), "sent_to"]

    def summary(self, request: HttpRequest, alert: Alert) -> Summary:
        return [(_("About"), _about(alert, _pages_by_name()))]

    @admin.display(description=_("Event"), ordering="event")
    def kind(self, alert: Alert) -> str:
        return display.pill(_TONES.get(alert.event, "bad"), alert.get_event_display())

    @admin.display(description=_("Sent to"))
    def sent_to(self, alert: Alert) -> str:
        waiting = _("Waiting to be sent") if alert.next_try_at else ""
        return display.detailed(", ".join(alert.delivered_to) or display.NOTHING, waiting)


class ChannelForm(forms.ModelForm):  # type: ignore[type-arg]
    new_url = forms.CharField(
        label=_("Address"),
        widget=SecretInput(),
        help_text=_(
            "An Apprise URL, such as slack://…, mailto://…, feishu://…, dingtalk://… or json://host/path. "
            "It is stored encrypted and never shown. Leave empty to keep it."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_url"].required = not self.instance.pk

    def clean_new_url(self) -> str:
        from apprise import Apprise  # imported late: it loads a hundred services that no other page needs

        url: str = self.cleaned_data["new_url"]
        if settings.BOWEN_DEMO:
            raise forms.ValidationError(_("The demo makes no outside call, so it takes no alert channel."))
        if url and not Apprise().add(url):
            raise forms.ValidationError(_("Apprise cannot read this address. A plain webhook starts with json://."))
        return url


class AlertChannelAdmin(SwitchedAdmin):
    intro = _("Where Bowen says that a key was rejected, a provider is down, or credit will run out.")
    form = ChannelForm
    list_display = ("name", "service", "condition")
    fieldsets = ((None, {"fields": ("name", "new_url", "enabled")}),)
    secret_fields = ("new_url",)
    actions = ("test", "enable", "disable")

    @admin.display(description=_("Service"))
    def service(self, channel: AlertChannel) -> str:
        scheme, found, _secret = channel.url.partition("://")
        return scheme if found else display.NOTHING

    @admin.display(description=_("State"))
    def condition(self, channel: AlertChannel) -> str:
        return display.pill("good", _("Active")) if channel.enabled else display.pill("off", _("Switched off"))

    def summary(self, request: HttpRequest, channel: AlertChannel) -> Summary:
        return [(_("State"), self.condition(channel)), (_("Service"), self.service(channel))]

    def buttons(self, request: HttpRequest, channel: AlertChannel) -> list[str]:
        return self.action_buttons(request, channel, "test", "disable" if channel.enabled else "enable")

    def set_secrets(self, request: HttpRequest, row: AlertChannel, form: ChannelForm) -> None:
        if form.cleaned_data["new_url"]:
            row.url = form.cleaned_data["new_url"]

    @admin.action(description=_("Send a test"), permissions=["change"])
    def test(self, request: HttpRequest, rows: QuerySet[AlertChannel]) -> None:
        from balancer.backoffice.jobs.alerts import notify  # imported late, because it loads Apprise

        for channel in rows:
            if notify(channel.url, gettext("Bowen: a test"), gettext("Alerts will arrive here."), good=True):
                self.message_user(request, _("A test was sent to %s.") % channel, "success")
            else:
                self.message_user(request, _("%s did not take the test. Check its address.") % channel, "error")

"""The systems that the audit's events are sent to."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldBooleanSwitchWidget

from balancer.backoffice.sinks.lag import BEHIND_AFTER, lag_of
from balancer.backoffice.sinks.sending import NotDelivered, send
from balancer.models import Sink, SinkCursor
from bowen.console import display
from bowen.console.admins.base import Summary, SwitchedAdmin, superusers
from bowen.console.widgets import SecretArea, SecretInput


class SinkForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.CharField(
        label=_("Address"),
        widget=SecretInput(),
        help_text=_(
            "https://… or, for syslog, tcp://host:port or tls://host:port. "
            "It is stored encrypted, like the headers and the token. Leave any of them empty to keep it."
        ),
    )
    headers = forms.CharField(
        label=_("Headers"),
        required=False,
        widget=SecretArea(),
        help_text=_("One a line, such as “Authorization: Bearer …”."),
    )
    token = forms.CharField(label=_("Token"), required=False, widget=SecretInput(), help_text=_("For Splunk HEC."))
    forget = forms.BooleanField(
        label=_("Remove the stored headers and token"), required=False, widget=UnfoldBooleanSwitchWidget()
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["url"].required = not self.instance.pk

    def clean_url(self) -> str:
        if settings.BOWEN_DEMO and self.cleaned_data["url"]:
            raise forms.ValidationError(_("The demo makes no outside call, so it takes no other sink."))
        return str(self.cleaned_data["url"])

    def clean_headers(self) -> dict[str, str]:
        pairs = (line.partition(":") for line in self.cleaned_data["headers"].splitlines() if line.strip())
        return {name.strip(): value.strip() for name, _colon, value in pairs}

    def clean(self) -> None:
        """Copies the secrets to the instance, so that the model's validation can check them."""
        if self.cleaned_data.get("forget"):
            self.instance.headers, self.instance.token = {}, ""
        for name in ("url", "headers", "token"):
            if value := self.cleaned_data.get(name):
                setattr(self.instance, name, value)
        super().clean()


class SinkAdmin(SwitchedAdmin):
    intro = _(
        "Each sink is sent every search, change, refused login or token, and seal, at least once. "
        "Sinks see queries, so only a superuser sets them."
    )
    form = SinkForm
    list_display = ("name", "kind", "address", "condition", "lag")
    secret_fields = ("url", "headers", "token", "forget")
    actions = ("test", "enable", "disable")
    has_add_permission = has_change_permission = has_delete_permission = superusers

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        secrets = self.secret_fields[: None if obj else -1] if self.has_change_permission(request) else ()
        return [(None, {"fields": ("name", "kind", *secrets, "enabled")})]

    @admin.display(description=_("Address"))
    def address(self, sink: Sink) -> str:
        return sink.destination

    @admin.display(description=_("State"))
    def condition(self, sink: Sink) -> str:
        if not sink.enabled:
            return display.pill("off", _("Switched off"))
        if error := SinkCursor.objects.filter(sink=sink).values_list("error", flat=True).first():
            return display.detailed(display.pill("bad", _("Failed")), error)
        return (
            display.pill("warn", _("Sink is behind"))
            if lag_of(sink) > BEHIND_AFTER
            else display.pill("good", _("Active"))
        )

    @admin.display(description=_("Lag"))
    def lag(self, sink: Sink) -> str:
        return str(timedelta(seconds=round(lag_of(sink).total_seconds())))

    def summary(self, request: HttpRequest, sink: Sink) -> Summary:
        stored = Sink.objects.get(pk=sink.pk)  # a form that was refused has left its values on `sink`
        return [(_("State"), self.condition(stored)), (_("Address"), stored.destination), (_("Lag"), self.lag(stored))]

    def buttons(self, request: HttpRequest, sink: Sink) -> list[str]:
        return self.action_buttons(request, sink, "test", "disable" if sink.enabled else "enable")

    def consequences_of_deleting(self, rows: list[Any]) -> list[str]:
        return [gettext("A sink that is added again is sent the whole audit. To pause one, switch it off.")]

    @admin.action(description=_("Send a test"), permissions=["change"])
    def test(self, request: HttpRequest, rows: QuerySet[Sink]) -> None:
        for sink in rows:
            try:
                send(sink, [{"type": "test", "id": f"test-{uuid4()}", "created_at": timezone.now()}])
            except NotDelivered as error:
                problem = _("%s did not take the test. Check its address.") % sink
                self.message_user(request, f"{problem} ({error})", "error")
            else:
                self.message_user(request, _("A test was sent to %s.") % sink, "success")

"""The page of spend by month."""

from collections.abc import Callable
from datetime import UTC, datetime, time

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles, spend
from bowen.console.admins.base import require
from bowen.console.fields import DayField, MomentField
from bowen.console.forms import PlainForm

_GROUPINGS = {"team": _("Team"), "end_user": _("End user"), "client": _("Client"), "provider": _("Provider")}
_MAX_SHOWN = 500


class SpendDayField(MomentField):
    example = DayField.example

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and value.astimezone(UTC).time() != time():
            raise forms.ValidationError(gettext("Write a date alone, such as 2026-03-01."))


class SpendForm(PlainForm):
    by = forms.ChoiceField(label=_("By"), required=False, choices=list(_GROUPINGS.items()))
    since = SpendDayField(label=_("From (UTC)"))
    until = SpendDayField(label=_("Before (UTC)"))


def spend_page(request: HttpRequest, page: Callable[..., HttpResponse]) -> HttpResponse:
    form, made = SpendForm(request.GET), None
    by = request.GET.get("by") or "team"
    require(request.user.has_perm(roles.VIEW_DASHBOARD))
    if not roles.may_read_queries(request.user):
        require(by != "end_user")
        form.fields["by"].choices = [each for each in _GROUPINGS.items() if each[0] != "end_user"]  # type: ignore[attr-defined]
    if form.is_valid():
        made = spend.report(by, form.cleaned_data["since"], form.cleaned_data["until"])
        if request.GET.get("format") == "csv":
            return spend.as_csv(made)
    shown = made.lines[:_MAX_SHOWN] if made else []
    months = [(total, [line for line in shown if line.month == total.month]) for total in made.months] if made else []
    context = {"form": form, "report": made, "months": months, "heading": _GROUPINGS.get(by), "most": _MAX_SHOWN}
    return page(request, "console/spend.html", gettext("Spend"), **context)

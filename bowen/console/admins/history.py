"""Who changed, exported or erased what."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Field, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.views import ChangeList

from balancer.backoffice.history import hidden
from balancer.backoffice.history_names import HistoryNames, entries_about
from balancer.models import Change
from balancer.models.change import EVENTS, ROW_EVENTS
from balancer.models.settings import Singleton
from bowen.console import display
from bowen.console.admins.base import ReadOnlyAdmin, time_column
from bowen.console.fields import MomentField
from bowen.console.forms import PlainForm
from pagetext.characters import one_line

_TONES: dict[str, display.Tone] = {"add": "good", "delete": "bad", "erase": "bad", "retention": "bad", "export": "warn"}
_LINES_IN_THE_LIST = 3
# Labels for the history details that are not form fields: secrets, and the facts recorded with an event.
_LABELS = {
    "proxy": _("Proxy"),
    "secret": _("API key"),
    "key": _("API key"),
    "url": _("Address"),
    "headers": _("Headers"),
    "token": _("Token"),
    "token_hash": _("Token"),
    "token_hint": _("End of the token"),
    "rows": _("Rows"),
    "recorded_calls": _("Recorded calls"),
    "compared_questions": _("Compared questions"),
    "format": _("Format"),
    "retention_days": _("retention"),
    "since": _("From (UTC)"),
    "until": _("Before (UTC)"),
    "text": _("Query or id"),
}


class HistoryFilterForm(PlainForm):
    since = MomentField(label=_("From (UTC)"))
    until = MomentField(label=_("Before (UTC)"))
    event = forms.ChoiceField(label=_("Event"), required=False, choices=[("", _("Any")), *EVENTS.items()])

    def narrow(self, changes: QuerySet[Change]) -> QuerySet[Change]:
        if not self.is_valid():
            return changes.none()
        since, until, event = (self.cleaned_data[name] for name in ("since", "until", "event"))
        conditions = [
            since and Q(timestamp__gte=since),
            until and Q(timestamp__lt=until),
            event and (Q(action=ROW_EVENTS.index(event)) if event in ROW_EVENTS else Q(additional_data__event=event)),
        ]
        return changes.filter(*filter(None, conditions))


class HistoryList(ChangeList):  # type: ignore[misc]
    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        given = super().get_filters_params(params)
        return {name: value for name, value in given.items() if name not in HistoryFilterForm.base_fields}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Change]:
        self.filter_form = form = HistoryFilterForm(request.GET)
        self.other_params = {name: text for name, text in self.params.items() if name not in form.fields}
        changes = form.narrow(super().get_queryset(request, exclude_parameters))
        self.has_active_filters = bool(self.params)
        return changes

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        names = HistoryNames()
        for change in self.result_list:
            change.lines = _lines(change, names)


def _lines(change: Change, names: HistoryNames) -> list[str]:
    model = change.content_type.model_class()
    fields = {field.name: field for field in (*model._meta.fields, *model._meta.many_to_many)} if model else {}
    lines = []
    for name, before, after in names.details(change):
        field = fields.get(name)
        label = capfirst(_LABELS.get(name) or (field.verbose_name if field else name))
        sides = (before, after) if before or change.event == "change" else (after,)
        lines.append(f"{label}: {' → '.join(_worded(field, side) for side in sides)}")
    return lines


def _worded(field: "Field[Any, Any] | None", value: str) -> str:
    words = {"": display.NOTHING, hidden("?"): gettext("(hidden)")}
    if field and field.get_internal_type() == "BooleanField":
        words |= {"True": gettext("Yes"), "False": gettext("No")}
    if field and field.choices:
        words |= {str(stored): str(label) for stored, label in field.flatchoices}
    return words.get(value, value)


class ChangeAdmin(ReadOnlyAdmin):
    intro = _("Every change to a setting, key, client or user, and every export and erasure. It holds no secret.")
    list_display = ("time", "actor_name", "kind", "subject", "first_details")
    list_select_related = ("content_type",)
    lookups = ("content_type", "object_pk")
    search_fields = ("actor_email", "object_repr")
    fields = ("time", "actor_name", "kind", "subject", "all_details")
    readonly_fields = fields
    list_before_template = "console/history_filters.html"
    time = time_column(_("Time"), "timestamp")

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[HistoryList]:
        return HistoryList

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        found, has_duplicates = super().get_search_results(request, queryset, search_term)
        if label := one_line(search_term):
            found |= entries_about(queryset, label)
        return found, has_duplicates

    @admin.display(description=_("Who"))
    def actor_name(self, change: Change) -> str:
        return display.detailed(change.who, change.remote_addr)

    @admin.display(description=_("Event"))
    def kind(self, change: Change) -> str:
        return display.pill(_TONES.get(change.event, "info"), change.event_label)

    @admin.display(description=_("What"))
    def subject(self, change: Change) -> str:
        kind, model = capfirst(change.content_type.name), change.content_type.model_class()
        # These entries store only the model's name, in their author's language, so show it in the reader's instead.
        if not change.object_pk or (model and issubclass(model, Singleton)):
            return capfirst(str(model._meta.verbose_name_plural)) if model else kind
        return display.detailed(change.object_repr, kind)

    @admin.display(description=_("Details"))
    def first_details(self, change: Change) -> str:
        lines = [Truncator(line).chars(80) for line in change.lines]
        more = len(lines) - _LINES_IN_THE_LIST
        return display.detailed("", *lines[:_LINES_IN_THE_LIST], f"(+{more})" if more > 0 else "")

    @admin.display(description=_("Details"))
    def all_details(self, change: Change) -> str:
        return format_html_join("", "<div>{}</div>", ((line,) for line in _lines(change, HistoryNames())))

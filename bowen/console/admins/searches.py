"""The search audit's pages. The list uses keyset pagination and no COUNT, so it stays fast as the table grows."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.translation import gettext_lazy as _

from balancer.backoffice.export import FORMATS, export_response, page_after
from balancer.backoffice.filters import filter_searches, namesakes
from balancer.core.callers import ANONYMOUS, LOCAL
from balancer.models import AuditSettings, Client, SearchLog
from balancer.models.search_log import POLICY_OPTION
from bowen.console.admins.base import Pages, ReadOnlyAdmin, require
from bowen.console.audit_rows import hits_in, relabel
from bowen.console.display import plain_text, timeline
from bowen.console.fields import MomentField
from bowen.console.forms import PlainForm
from bowen.console.running import CLIENT
from providers.models import Provider


def _text(label: Any, **attrs: object) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=2000, widget=forms.TextInput(attrs))


class SearchFilterForm(PlainForm):
    """The audit's filters. Client and provider are free text with suggestions, since rows can name deleted ones."""

    text = _text(_("Query or id"))
    since = MomentField(label=_("From (UTC)"))
    until = MomentField(label=_("Before (UTC)"))
    outcome = forms.ChoiceField(
        label=_("Outcome"), required=False, choices=[("", _("Any")), *SearchLog.Outcome.choices]
    )
    client = _text(_("Client"), list="clients")
    end_user = _text(_("End user"))
    run = _text(_("Run"))
    provider = _text(_("Sent to"), list="providers")

    def rows(self) -> QuerySet[SearchLog]:
        if not self.is_valid():
            return SearchLog.objects.none()
        return filter_searches(**self.cleaned_data)

    def namesake_links(self) -> list[tuple[str, str]]:
        """A (label, query string) for each other owner that has had a name in the filters."""
        found = namesakes(self.cleaned_data) if self.is_valid() else []
        return [(label, urlencode({name: label})) for name, label in found]


class CursorForm(forms.Form):
    """The pagination cursor: both time and id of the previous page's last row, since that row may be erased."""

    after = MomentField()
    after_id = forms.UUIDField()

    def page(self, rows: QuerySet[SearchLog], size: int) -> dict[str, Any]:
        """The rows that follow the cursor, with what a template needs to link to the other pages."""
        last = None
        if self.is_valid() and self.cleaned_data["after"]:
            last = {"created_at": self.cleaned_data["after"], "id": self.cleaned_data["after_id"]}
        found = page_after(rows, last, size + 1, "owners")
        relabel(found)
        cursor = found[size - 1] if len(found) > size else None
        return {"rows": found[:size], "is_first": last is None, "cursor": cursor}


class SearchLogAdmin(ReadOnlyAdmin):
    def more_pages(self) -> Pages:
        return {"export": ("export/", self.export_view)}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request))
        return self._list(request, SearchFilterForm(request.GET))

    def export_view(self, request: HttpRequest) -> HttpResponseBase:
        require(self.has_view_permission(request))
        form, kind = SearchFilterForm(request.GET), request.GET.get("format", "csv")
        if kind not in FORMATS:
            raise Http404
        if not form.is_valid():
            return self._list(request, form)
        return export_response(form.rows(), kind, request.user, form.cleaned_data)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        row = self.viewed(request, object_id)
        (named,) = page_after(SearchLog.objects.filter(pk=row.pk), None, 1, "owners")
        relabel([named])
        options = plain_text({name: value for name, value in row.options.items() if name != POLICY_OPTION})
        context = {"row": row, "attempts": timeline(row.attempts), "named": named, "options": options}
        context["hits"] = hits_in(row.options)
        return self.page(request, "console/search.html", _("Search"), opts=self.opts, original=row, **context)

    def _list(self, request: HttpRequest, form: SearchFilterForm) -> HttpResponse:
        return self.page(
            request,
            "console/searches.html",
            _("Searches"),
            form=form,
            filtered=form.has_changed(),
            clients=sorted({ANONYMOUS, LOCAL, CLIENT, *Client.objects.values_list("name", flat=True)[:500]}),
            providers=Provider.objects.values_list("name", flat=True),
            keeping=AuditSettings.load(),
            **CursorForm(request.GET).page(form.rows(), self.list_per_page),
        )

"""Recordings, their calls and each call's reply. They hold queries, so viewing needs permission to read the audit."""

import json
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from balancer.backoffice.recordings import delete_recording, download
from balancer.models import Recording
from balancer.recordings import limits, replies, rows
from balancer.recordings.calls import RecordableCall
from bowen.console import display
from bowen.console.admins.base import Pages, ReadOnlyAdmin, time_column


class RecordingAdmin(ReadOnlyAdmin):
    intro = _(
        "A call that names a recording is bought once, and then answered from it. "
        "Export one, and BOWEN_REPLAY serves the file to your tests with no key."
    )
    list_display = ("name", "client", "calls", "file_size", "last_recorded")
    lists_buttons = True
    search_fields = ("name", "client")
    last_recorded = time_column(_("last recorded"), "changed_at")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return roles.may_read_queries(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request) and roles.may(request.user, "delete", Recording)

    @admin.display(description=_("calls"), ordering="call_count")
    def calls(self, recording: Recording) -> str:
        count = recording.call_count
        return _meter(display.count(count), count / limits.MAX_CALLS)

    @admin.display(description=_("size"), ordering="size")
    def file_size(self, recording: Recording) -> str:
        return _meter(filesizeformat(recording.size), recording.size / limits.MAX_BYTES)

    def buttons(self, request: HttpRequest, row: Recording) -> list[str]:
        buttons = [display.link_button(display.admin_url(row, "export"), _("Export JSON Lines"))]
        if self.has_delete_permission(request):
            buttons.append(display.link_button(display.admin_url(row, "delete"), _("Delete")))
        return list(buttons)

    def more_pages(self) -> Pages:
        return {
            "export": ("<int:pk>/export/", self.export_view),
            "call": ("<int:pk>/call/<int:call_pk>/", self.call_view),
        }

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        recording = self.viewed(request, object_id)
        calls = recording.calls.defer("reply").order_by("pk")
        page = Paginator(calls, self.list_per_page).get_page(request.GET.get("page"))
        summary = [
            (_("client"), recording.client),
            (_("calls"), self.calls(recording)),
            (_("size"), self.file_size(recording)),
            (_("last recorded"), self.last_recorded(recording)),
        ]
        listed = [(row, call := rows.call_of(row), _options(call)) for row in page]
        context = {"summary": summary, "buttons": self.buttons(request, recording), "calls": listed, "page": page}
        return self.page(
            request, "console/recording.html", recording.name, opts=self.opts, original=recording, **context
        )

    def call_view(self, request: HttpRequest, pk: int, call_pk: int) -> HttpResponse:
        recording = self.viewed(request, str(pk))
        row = get_object_or_404(recording.calls, pk=call_pk)
        call, reply = rows.call_of(row), replies.load(row.operation, row.reply.encode())
        context = {
            "row": row,
            "call": call,
            "options": _options(call),
            "reply": reply,
            "found": getattr(reply, "results", None) or getattr(reply, "sources", None),
            "json": json.dumps(json.loads(row.reply), ensure_ascii=False, indent=2),
        }
        return self.page(
            request, "console/recorded_call.html", recording.name, opts=self.opts, original=recording, **context
        )

    def export_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return download(self.viewed(request, str(pk)))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Lists the recordings with only a count of their calls. Django would load and list every call."""
        counts = {gettext("Recorded calls"): sum(each.call_count for each in objs)}
        return [str(each) for each in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Recording) -> None:
        delete_recording(obj)


def _meter(text: str, share: float) -> str:
    return display.meter(text, share, "bad" if share >= 0.9 else "good")


def _options(call: RecordableCall) -> list[tuple[str, str]]:
    fields = {name: value for name, value in (call.defaults | call.request).items() if value != call.subject}
    return [(name, json.dumps(value, ensure_ascii=False)) for name, value in fields.items() if value != [call.subject]]

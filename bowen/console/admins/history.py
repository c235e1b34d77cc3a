"""Who changed, exported or erased what."""

from django.contrib import admin
from django.utils.html import format_html_join
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from balancer.models import Change
from bowen.console import display
from bowen.console.admins.base import ReadOnlyAdmin

_TONES: dict[str, display.Tone] = {"add": "good", "delete": "bad", "erase": "bad", "export": "warn"}
_LINES_IN_THE_LIST = 3


def _lines(change: Change) -> list[str]:
    return [
        f"{name}: {before} → {after or display.NOTHING}" if before else f"{name}: {after}"
        for name, before, after in change.details
    ]


class ChangeAdmin(ReadOnlyAdmin):
    intro = _("Every change to a setting, key, client or user, and every export and erasure. It holds no secret.")
    list_display = ("time", "actor_name", "kind", "subject", "first_details")
    list_select_related = ("content_type",)
    lookups = ("content_type", "object_pk")
    search_fields = ("actor_email", "object_repr")
    fields = ("time", "actor_name", "kind", "subject", "all_details")
    readonly_fields = fields

    @admin.display(description=_("Time"), ordering="timestamp")
    def time(self, change: Change) -> str:
        return display.moment(change.timestamp)

    @admin.display(description=_("Who"))
    def actor_name(self, change: Change) -> str:
        return display.detailed(change.who, change.remote_addr)

    @admin.display(description=_("Event"))
    def kind(self, change: Change) -> str:
        return display.pill(_TONES.get(change.event, "info"), change.event_label)

    @admin.display(description=_("What"))
    def subject(self, change: Change) -> str:
        return display.detailed(change.object_repr, capfirst(change.content_type.name))

    @admin.display(description=_("Details"))
    def first_details(self, change: Change) -> str:
        lines = [Truncator(line).chars(80) for line in _lines(change)]
        more = len(lines) - _LINES_IN_THE_LIST
        return display.detailed("", *lines[:_LINES_IN_THE_LIST], f"(+{more})" if more > 0 else "")

    @admin.display(description=_("Details"))
    def all_details(self, change: Change) -> str:
        return format_html_join("", "<div>{}</div>", ((line,) for line in _lines(change)))

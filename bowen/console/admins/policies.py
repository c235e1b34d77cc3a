"""The install-wide policy, and the per-client policies that add to it."""

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from balancer.backoffice import roles
from balancer.core.policy import ACTIONS
from balancer.core.text import split_list
from balancer.models import Client, ClientPolicy
from bowen.console import display
from bowen.console.admins.base import ConsoleAdmin, Fieldsets, column, replacing
from bowen.console.admins.settings import SingletonAdmin
from bowen.console.display import admin_url

RULES = (
    (_("What may leave"), {"fields": ("secrets", "personal_data", "terms")}),
    (_("What may be read"), {"fields": ("blocked_domains", "allowed_domains")}),
)
_SEPARATOR = re.compile("[,;，、；]")
_QUOTED = re.compile('["“](.+)["”]')
_QUOTED_LIST = re.compile(f'["”] *{_SEPARATOR.pattern} *["“]')


class DomainsField(forms.CharField):
    """A stored list, typed one entry a line."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextareaWidget({"rows": 4}), **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(self.line_of, value)) if isinstance(value, list) else value

    def line_of(self, entry: Any) -> str:
        return str(entry)

    def entries_of(self, text: str) -> list[Any]:
        return [word for part in split_list(text) for word in part.split()]

    def clean(self, value: Any) -> Any:
        return self.entries_of(super().clean(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial) or "").splitlines() != (data or "").strip().splitlines()


class TermsField(DomainsField):
    def line_of(self, entry: Any) -> str:
        if not isinstance(entry, dict):
            return str(entry)
        # Strip a phrase's outer slashes: matching ignores them, and the form would parse "/text/" as a pattern.
        text = f"/{entry['pattern']}/" if "pattern" in entry else str(entry.get("match", "")).strip("/ ")
        if "pattern" not in entry and _SEPARATOR.search(text):
            text = f'"{text}"'
        return f"{entry.get('action', 'block')}: {text}"

    def entries_of(self, text: str) -> list[Any]:
        return [_term(number, line) for number, line in enumerate(filter(str.strip, text.splitlines()), 1)]


def _term(number: int, line: str) -> dict[str, str]:
    action = line.replace("：", ":").partition(":")[0]
    text, action = line[len(action) + 1 :].strip(), action.strip().lower()
    if action not in ACTIONS or not text:
        problem = gettext("Term %d must start with flag:, redact: or block:, and then give the words.")
        raise forms.ValidationError(problem % number)
    if len(text) > 2 and text[0] == text[-1] == "/":
        return {"pattern": text[1:-1], "action": action}
    if not _SEPARATOR.search(text):
        return {"match": text, "action": action}
    if not (quoted := _QUOTED.fullmatch(text)) or _QUOTED_LIST.search(quoted[1]):
        problem = gettext("Term %d reads like a list. Give each term its own line, or put one phrase in quotes.")
        raise forms.ValidationError(problem % number)
    return {"match": quoted[1], "action": action}


class RulesAdmin(ConsoleAdmin):
    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Fieldsets:
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or roles.may_read_terms(request.user, obj):
            return fieldsets
        return replacing(fieldsets, {"terms": "hidden_terms"})

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), "hidden_terms"]

    @admin.display(description=_("terms"))
    def hidden_terms(self, row: Any) -> str:
        return gettext("%d in all. Only those who may change this policy can read them.") % len(row.terms)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        label = capfirst(db_field.verbose_name)
        if db_field.name == "terms":
            advice = _(
                "One a line, such as “block: project falcon”. Case, width and spacing do not matter. "
                "Put a regular expression between slashes: “redact: /PRJ-[0-9]+/”."
            )
            return TermsField(label=label, help_text=advice)
        if db_field.name.endswith("_domains"):
            return DomainsField(label=label, help_text=db_field.help_text)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def buttons(self, request: HttpRequest, row: Any) -> list[str]:
        client = f"?client={row.client_id}" if isinstance(row, ClientPolicy) else ""
        buttons: list[str] = [display.link_button(reverse("admin:policy_try") + client, _("Try a text"))]
        if roles.may_read_queries(request.user):
            buttons.append(display.link_button(reverse("admin:policy_hits"), _("Policy hits")))
        if not client and roles.may(request.user, "view", ClientPolicy):
            buttons.append(display.link_button(admin_url(ClientPolicy), _("Client policies")))
        return buttons


class PolicyAdmin(RulesAdmin, SingletonAdmin):
    fieldsets = RULES


class ClientPolicyAdmin(RulesAdmin):
    intro = _("A client's policy adds to the install's. Where the two differ, the stricter rule wins.")
    fieldsets = ((None, {"fields": ("client",)}), *RULES)
    list_display = (
        "client",
        "secrets",
        "personal_data",
        column(_("terms"), lambda row: len(row.terms)),
        column(_("blocked domains"), lambda row: len(row.blocked_domains)),
        column(_("allowed domains"), lambda row: len(row.allowed_domains)),
    )

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "client":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        clients = (
            Client.objects.all() if roles.may_grant_access(request.user) else Client.objects.filter(is_admin=False)
        )
        return db_field.formfield(queryset=clients, widget=UnfoldAdminSelectWidget())

    def has_change_permission(self, request: HttpRequest, obj: ClientPolicy | None = None) -> bool:
        return super().has_change_permission(request) and (not obj or roles.may_touch_client(request.user, obj.client))

    def has_delete_permission(self, request: HttpRequest, obj: ClientPolicy | None = None) -> bool:
        return super().has_delete_permission(request) and (not obj or roles.may_touch_client(request.user, obj.client))

"""People, the apps that they have connected, and the rules by which they sign in."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.http import urlencode
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from balancer.models import App, Grant, Person, Renewal, SearchLog, SignInSettings
from balancer.people.holders import may_search
from bowen.console import display
from bowen.console.admins.base import Summary, SwitchedAdmin, column, listed, nobody
from bowen.console.admins.clients import usage_columns
from bowen.console.admins.policies import DomainsField
from bowen.console.admins.settings import SingletonAdmin
from bowen.console.display import admin_url
from bowen.console.running import sso_callback_url
from bowen.console.states import callers_for, refusal_html


class GrantsAdmin(SwitchedAdmin):
    """The base for people and apps. They are created automatically, not here, and their grants can be revoked."""

    actions = ("enable", "disable", "revoke")
    list_display = ("title",)
    has_add_permission = has_delete_permission = nobody

    def buttons(self, request: HttpRequest, row: Any) -> list[str]:
        ending = self._ending([row])
        return [
            *(self.action_buttons(request, row, "revoke", question=ending[0]) if ending else ()),
            *self.action_buttons(request, row, "disable" if row.enabled else "enable"),
        ]

    def _grants(self, rows: list[Any]) -> QuerySet[Grant]:
        return Grant.objects.filter(**{f"{self.opts.model_name}__in": rows})

    def _ending(self, rows: list[Any]) -> list[str]:
        count = self._grants(rows).count()
        return [gettext("Connections and personal tokens that will end at once: %d.") % count] if count else []

    @admin.action(description=_("Revoke all"), permissions=["change"])
    @transaction.atomic
    def revoke(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse | None:
        chosen = list(rows)
        if page := self.ask_first(request, chosen, _("Revoke all"), self._ending(chosen)):
            return page
        self._grants(chosen).delete()
        self.message_user(request, _("Revoked: %s.") % listed(chosen), "success")
        return None


class PersonForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_subject(self) -> str:
        subject: str = self.cleaned_data["subject"]
        if subject == self.instance.subject:
            return subject
        if subject and not settings.BOWEN_OIDC_ISSUER:
            raise forms.ValidationError(_("Single sign-on is not set up."))
        if subject and Person.objects.filter(issuer=settings.BOWEN_OIDC_ISSUER, subject=subject).exists():
            raise forms.ValidationError(_("Another person has this subject. Delete their user first."))
        self.instance.issuer = settings.BOWEN_OIDC_ISSUER if subject else ""
        self.instance.groups, self.instance.signed_in_at, self.instance.roles_confirmed_at = [], None, None
        return subject


class PersonAdmin(GrantsAdmin):
    intro = _("A person appears here at their first sign-in. Where groups give teams, each sign-in sets theirs again.")
    form = PersonForm
    fields = ("enabled", "team", "subject")
    search_fields = ("user__username",)
    list_select_related = ("user", "team")
    lookups = ("team",)

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "subject" in form.changed_data:  # what was known of the earlier subject is someone else's
            obj.aliases.all().delete()
            Renewal.objects.filter(person=obj).delete()

    def columns(self, request: HttpRequest) -> list[Any]:
        return [column(_("State"), lambda person: self._state(request, person)), *usage_columns("person-")]

    @admin.display(description=_("Person"), ordering="user__username")
    def title(self, person: Person) -> str:
        return display.detailed(person, person.team)

    def _state(self, request: HttpRequest, person: Person) -> str:
        if not (person.enabled and person.user.is_active):
            return display.pill("off", _("Switched off"))
        if not may_search(person):
            return display.pill("warn", _("Must sign in"))
        refusal = callers_for(request).of_person(person.pk, person.team_id)
        return refusal_html(request, refusal) if refusal else display.pill("good", _("Active"))

    def summary(self, request: HttpRequest, person: Person) -> Summary:
        connected = (grant.app or grant.label for grant in person.grants.select_related("app"))
        facts: Summary = [
            *super().summary(request, person),
            (_("last sign-in"), display.moment(person.signed_in_at)),
            (_("Renewed at the issuer"), _("Yes") if hasattr(person, "renewal") else _("No")),
            (_("groups at the issuer"), listed(person.groups, 20) or display.NOTHING),
            (_("connections"), listed(connected, 20) or display.NOTHING),
        ]
        if roles.may_read_queries(request.user):
            searches = f"{admin_url(SearchLog)}?{urlencode({'end_user': str(person)})}"
            facts.append((_("Audit"), display.link(searches, _("Their searches"))))
        return facts


class AppAdmin(GrantsAdmin):
    intro = _("An app registers itself when someone adds Bowen to it. Anyone can, so its name proves nothing.")
    fields = ("enabled",)
    search_fields = ("name", "client_id")
    ordering = (F("used_at").desc(nulls_last=True), "-pk")

    @admin.display(description=_("App"), ordering="name")
    def title(self, app: App) -> str:
        return display.detailed(app.name, Truncator(app.redirect_uris[0]).chars(60))

    def columns(self, request: HttpRequest) -> list[Any]:
        states = {True: display.pill("good", _("Active")), False: display.pill("off", _("Switched off"))}
        return [
            column(_("State"), lambda app: states[app.enabled]),
            column(_("People"), lambda app: app.grants.values("person").distinct().count()),
            column(capfirst(_("last used")), lambda app: display.moment(app.used_at)),
        ]

    def summary(self, request: HttpRequest, app: App) -> Summary:
        return [
            *super().summary(request, app),
            (_("client id"), app.client_id),
            (_("return addresses"), display.detailed(*app.redirect_uris)),
        ]


class GroupsField(DomainsField):
    def entries_of(self, text: str) -> list[Any]:
        """Splits on line breaks only, since a group's name may contain spaces and commas."""
        return [line.strip() for line in text.splitlines() if line.strip()]


class GroupRulesField(GroupsField):
    def line_of(self, entry: Any) -> str:
        return ": ".join(entry)

    def entries_of(self, text: str) -> list[Any]:
        lines = super().entries_of(text.replace("：", ":"))
        return [[part.strip() for part in line.rpartition(":")[::2]] for line in lines]


class SignInAdmin(SingletonAdmin):
    fieldsets = (
        (_("What groups give"), {"fields": ("allowed_groups", "roles", "teams", "default_team")}),
        (
            _("Signing in"),
            {"fields": ("max_age", "renew", "password_login", "groups_claim", "subject_claim", "scopes")},
        ),
    )

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        label = capfirst(db_field.verbose_name)
        advice = {
            "roles": _("One a line, such as “search-admins: operator”. The role superuser can do everything."),
            "teams": _("One a line, such as “lab-staff: research”. The first that fits wins."),
        }
        if db_field.name in advice:
            return GroupRulesField(label=label, help_text=advice[db_field.name])
        if db_field.name == "allowed_groups":
            return GroupsField(label=label, help_text=db_field.help_text)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def summary(self, request: HttpRequest, row: SignInSettings) -> Summary:
        return [
            (_("issuer"), settings.BOWEN_OIDC_ISSUER or _("Not set. BOWEN_OIDC_ISSUER sets it.")),
            (_("Return address to register there"), sso_callback_url(request)),
            (_("OAuth for MCP"), _("Yes") if settings.BOWEN_OAUTH else _("No. BOWEN_OAUTH switches it on.")),
        ]

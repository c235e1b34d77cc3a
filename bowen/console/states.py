"""How the admin shows the state of providers, keys and callers, and keys' credit. `balancer.states` decides it."""

from collections.abc import Mapping
from typing import Any

from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.db.models.expressions import Combinable
from django.http import HttpRequest
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from balancer.backoffice import roles
from balancer.backoffice.jobs.forecast import Credit, credits_of_keys
from balancer.models import Recording, SearchLog, Team
from balancer.states.callers import StoredCallers
from balancer.states.refusals import Fix, Refusal
from balancer.states.rules import CODES, Condition
from balancer.states.sources import StoredStates
from bowen.console import display
from providers.adapter import Adapter
from providers.registry import ADAPTERS

Credits = Mapping[int, Credit]

# Providers in the order in which a search tries them.
IN_TURN: list[str | Combinable] = [
    Case(
        When(kind__in=[kind for kind, adapter in ADAPTERS.items() if adapter.role != "vendor"], then=1), default=0
    ).asc(),
    "priority",
    "name",
]
NO_FREE_CHECK = gettext_noop("This provider has no free check, so testing a key costs one search.")


def states_for(request: HttpRequest) -> StoredStates:
    """Provider and key states, loaded once per request. An action that changes one must load a new StoredStates."""
    if "states" not in vars(request):
        vars(request)["states"] = StoredStates()
    states: StoredStates = vars(request)["states"]
    return states


def explained(state: Condition) -> str:
    """The reason for the state and, if known, when the provider or key will be tried again."""
    return f"{state.reason} {_when(state)}".strip()


def state_html(state: Condition) -> SafeString:
    return display.detailed(display.pill(state.tone, state.label), state.reason, _when(state))


def _when(state: Condition) -> str:
    if not state.returns_at:
        return ""
    if state.returns_at <= timezone.now():
        return _("The next search tries it again.")
    return _("It will be tried again at %(time)s.") % {"time": display.moment(state.returns_at)}


class StateFilter(admin.SimpleListFilter):
    """Offers the states that some row of the list is in."""

    title = gettext_lazy("State")
    parameter_name = "condition"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        states = states_for(request)
        present = {states.of(row).code for row in model_admin.get_queryset(request)} | {self.value()}
        return [(code, Condition(code).label) for code in CODES if code in present]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        states = states_for(request)
        return queryset.filter(pk__in=[row.pk for row in queryset.all() if states.of(row).code == self.value()])


def credits_by_key() -> Credits:
    return {credit.key.pk: credit for credit in credits_of_keys()}


def credit_html(credit: Credit | None) -> str:
    if credit is None:
        return display.NOTHING
    numbers = {"used": display.count(credit.used), "left": display.count(credit.left)}
    if credit.left is None:
        return display.detailed(_("%(used)s used") % numbers, _("No limit is known."))
    total = credit.used + credit.left
    tone: display.Tone = "bad" if not credit.left else "warn" if credit.runs_out_at else "good"
    bar = display.meter(_("%(left)s left, %(used)s used") % numbers, credit.left / total if total else 0, tone)
    return display.detailed(bar, forecast(credit))


def forecast(credit: Credit) -> str:
    dates = {"reset": credit.resets_at.date(), "end": credit.runs_out_at and credit.runs_out_at.date()}
    if not credit.left:
        return _("Comes back on %(reset)s.") % dates
    if credit.runs_out_at:
        return _("Runs out on %(end)s, before the reset on %(reset)s.") % dates
    return _("Lasts until the reset on %(reset)s.") % dates


def check_note(adapter: Adapter) -> str:
    if not adapter.needs_key and "write" not in adapter.operations:  # a model's key is optional
        return _("It needs no key.")
    if adapter.check_interval is None:
        return _(NO_FREE_CHECK)
    return _("Its keys are checked for free, through its usage endpoint.")


def callers_for(request: HttpRequest) -> StoredCallers:
    """The callers and their judge, loaded once per request."""
    if "callers" not in vars(request):
        vars(request)["callers"] = StoredCallers(states_for(request))
    callers: StoredCallers = vars(request)["callers"]
    return callers


def url_of(request: HttpRequest, fix: Fix | None, query: str = "") -> str:
    """The address of the page and field, or "" if this user may not open it."""
    if not fix or not roles.may(request.user, "view", SearchLog if fix.model is Recording else fix.model):
        return ""
    page = display.admin_url(fix.model, "change", fix.pk) if fix.pk else display.admin_url(fix.model)
    return page + (f"?{query}" if query else "") + (f"#id_{fix.field}" if fix.field else "")


def refusal_html(request: HttpRequest, refusal: Refusal, *, of_some: bool = False) -> str:
    url = url_of(request, refusal.fix)
    why = display.link(url, refusal.label) if url else refusal.label
    pill = display.pill("warn", _("Some callers cannot search")) if of_some else display.pill("bad", _("Cannot search"))
    return display.detailed(pill, why)


def team_state(request: HttpRequest, team: Team) -> str:
    callers = callers_for(request)
    if refusal := callers.of_person(0, team.pk):
        return refusal_html(request, refusal)
    for refusal in callers.verdicts.refused:
        if (refusal.fix.model, refusal.fix.pk) == (Team, team.pk):
            return refusal_html(request, refusal, of_some=True)
    return display.pill("good", _("Active"))

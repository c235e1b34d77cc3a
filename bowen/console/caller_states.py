"""How the admin shows whether a client, team or person can search. `balancer.states.judge` decides it."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from balancer.backoffice import roles
from balancer.models import Recording, SearchLog, Team
from balancer.states.callers import StoredCallers
from balancer.states.refusals import Fix, Refusal
from bowen.console import display, states


def callers_for(request: HttpRequest) -> StoredCallers:
    """The callers and their judge, loaded once per request."""
    if "callers" not in vars(request):
        vars(request)["callers"] = StoredCallers(states.states_for(request))
    callers: StoredCallers = vars(request)["callers"]
    return callers


def url_of(request: HttpRequest, fix: Fix | None, query: str = "") -> str:
    """The address of the page and field, or "" if this user may not open it."""
    if not fix or not roles.may(request.user, "view", SearchLog if fix.model is Recording else fix.model):
        return ""
    name = f"admin:{fix.model._meta.app_label}_{fix.model._meta.model_name}"
    page = reverse(f"{name}_change", args=[fix.pk]) if fix.pk else reverse(f"{name}_changelist")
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

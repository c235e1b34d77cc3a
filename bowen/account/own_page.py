"""`/account/`: a person's usage, connected apps and personal tokens."""

import time
from datetime import timedelta

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from balancer.core.callers import ClientConfig, TeamConfig
from balancer.limits.clients import own_meters
from balancer.limits.ledger import stored_use
from balancer.models import Person
from balancer.people.holders import may_search
from balancer.people.tokens import MAX_PERSONAL_TOKENS, issue_personal_token
from bowen.account.pages import for_a_person
from bowen.console import display
from bowen.console.forms import PlainForm
from bowen.console.running import gateway_of, public_url
from bowen.console.site import site
from pagetext.characters import one_line

_METERS = {
    "daily": _("Searches today"),
    "monthly": _("Searches this month"),
    "budget": _("Spent this month"),
    "team_budget": _("Spent by your team"),
}


class TokenForm(PlainForm):
    label = forms.CharField(label=_("What it is for"), max_length=100)
    days = forms.TypedChoiceField(
        label=_("Expires"), coerce=int, choices=[(30, _("In 30 days")), (90, _("In 90 days")), (365, _("In a year"))]
    )

    def __init__(self, person: Person, data: object = None) -> None:
        super().__init__(data)
        self._own = person.grants.filter(app=None)

    def clean_label(self) -> str:
        """Enforces the token limit and unique labels, so that a form submitted twice makes only one token."""
        label = one_line(self.cleaned_data["label"])
        if self._own.filter(label=label).exists():
            raise forms.ValidationError(gettext("You have a token for this. Revoke it, or write something else."))
        if self._own.count() >= MAX_PERSONAL_TOKENS:
            raise forms.ValidationError(gettext("You may have %d tokens. Revoke one first.") % MAX_PERSONAL_TOKENS)
        return label


@for_a_person
def account(request: HttpRequest, person: Person) -> HttpResponse:
    return _page(request, person, TokenForm(person))


@for_a_person
@require_POST
@transaction.atomic
def new_token(request: HttpRequest, person: Person) -> HttpResponse:
    """Issues a personal token and shows it. A redirect would have to keep the token in a cookie or the session."""
    form = TokenForm(Person.objects.select_for_update(of=["self"]).get(pk=person.pk), request.POST)
    if not (may_search(person) and form.is_valid()):
        return _page(request, person, form)
    token = issue_personal_token(person, form.cleaned_data["label"], timedelta(days=form.cleaned_data["days"]))
    return _page(request, person, TokenForm(person), token)


@for_a_person
@require_POST
def revoke(request: HttpRequest, person: Person, pk: int) -> HttpResponse:
    if grant := person.grants.filter(pk=pk).first():
        messages.success(request, gettext("Revoked: %s.") % (grant.app or grant.label))
        grant.delete()
    return HttpResponseRedirect(reverse("account"))


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return site.page(request, "console/logged_out.html", gettext("Logged out"))


def _page(request: HttpRequest, person: Person, form: TokenForm, token: str = "") -> HttpResponse:
    clients = gateway_of(request).clients
    grants = list(person.grants.select_related("app").annotate(expires_at=Max("tokens__expires_at")))
    until = person.signed_in_at + timedelta(seconds=clients.sign_in.max_age) if person.signed_in_at else None
    return site.page(
        request,
        "account/account.html",
        gettext("Your account"),
        person=person,
        may_search=may_search(person),
        sign_in_by=until if person.issuer else None,
        is_renewed=hasattr(person, "renewal"),
        usage=_usage(person, clients.teams.get(person.team_id or 0)),
        apps=[grant for grant in grants if grant.app],
        tokens=[grant for grant in grants if not grant.app],
        form=form,
        token=token,
        address=f"{public_url(request)}/mcp",
        oauth=settings.BOWEN_OAUTH,
    )


def _usage(person: Person, team: TeamConfig | None) -> list[tuple[object, str]]:
    own = ClientConfig("", person.pk, person=str(person))
    meters = own_meters(team.including(own) if team else own, time.time())
    return [
        (_METERS[name], display.gauge(used, meter.limit, display.money if "budget" in name else display.count))
        for (name, meter), used in zip(meters.items(), stored_use(list(meters.values())), strict=True)
    ]

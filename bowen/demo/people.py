"""The demo's teams, and invented people with the apps that they have connected."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from balancer.models import App, Person, SignInSettings, Team, Token
from balancer.people.tokens import connect_app, issue_personal_token, new_token, store_token

TEAM_OF_CLIENT = {"research-agent": "research", "code-review": "research", "support-bot": "support"}
TEAM_OF_PERSON = {"ada": "research", "chen": "research", "imani": "support"}
APP = "Simulated editor"


def add_teams_and_people() -> None:
    Team.objects.create(name="research", monthly_budget=30, member_daily_limit=1000)
    Team.objects.create(name="support", monthly_budget=10, own_cache=True)
    rules = {"teams": [["lab-staff", "research"], ["helpdesk", "support"]], "roles": [["search-admins", "operator"]]}
    SignInSettings.objects.update_or_create(pk=1, defaults=rules)
    app = App.objects.create(
        client_id="simulated", name=APP, redirect_uris=["http://127.0.0.1/"], used_at=timezone.now()
    )
    for name, team in TEAM_OF_PERSON.items():
        person = Person.objects.create(user=User.objects.create_user(name), team=Team.objects.get(name=team))
        store_token(new_token(Token.Kind.REFRESH), connect_app(person, app, ""), timedelta(days=30))
        issue_personal_token(person, "Simulated notebook", timedelta(days=90))  # neither token is ever shown

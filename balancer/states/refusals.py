"""The reasons for which a caller's default search is refused, and where each is fixed."""

from typing import NamedTuple

from django.db.models import Model
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from balancer.core.callers import ClientConfig
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.models import Client, Team
from providers.models import ApiKey, Provider

# Every reason: its name in /status, its label, and what to do about it.
REASONS: dict[str, tuple[str, str]] = {
    "not_loaded": (gettext_noop("Its stored settings cannot be read"), gettext_noop("Correct them, and save.")),
    "expired": (gettext_noop("Expired"), gettext_noop("Change when it expires, or switch it off.")),
    "policy": (gettext_noop("The policy cannot be read"), gettext_noop("Correct it, and save.")),
    "daily_limit": (gettext_noop("Today's searches are used up"), gettext_noop("Raise the limit, or wait.")),
    "monthly_limit": (gettext_noop("This month's searches are used up"), gettext_noop("Raise the limit, or wait.")),
    "budget": (
        gettext_noop("The monthly budget is spent"),
        gettext_noop("What is left buys no search. Raise the budget, or wait."),
    ),
    "recording": (
        gettext_noop("Searches cannot be recorded"),
        gettext_noop("BOWEN_RECORDING is set. Recording takes a client token, and the audit's settings must allow it."),
    ),
    "defaults": (gettext_noop("No provider can serve its defaults"), gettext_noop("Change its defaults.")),
    "not_allowed": (gettext_noop("None of its allowed providers can search"), gettext_noop("Allow one that can.")),
    "no_price": (
        gettext_noop("A budget applies, and no price is set"),
        gettext_noop("Set the provider's price, to 0 if it is free."),
    ),
    "only_private": (
        gettext_noop("Only private providers are set up"),
        gettext_noop("A call has to name those. Add a key for a public provider, or name one in a client's defaults."),
    ),
    "no_provider": (gettext_noop("No provider is set up"), gettext_noop("Add a key, or switch a provider on.")),
    "no_credit": (
        gettext_noop("The keys have too few credits left"),
        gettext_noop("Raise the monthly limit, add a key, or wait for the reset."),
    ),
    "providers_down": (gettext_noop("No provider is working"), gettext_noop("Add a key, or fix one.")),
}


class Fix(NamedTuple):
    """Where a setting is changed: a row and its field or, with no `pk`, a model's list or its only row."""

    model: type[Model]
    pk: int | None = None
    field: str = ""

    @classmethod
    def of(cls, row: Model, field: str = "") -> "Fix":
        return cls(type(row), row.pk, field)


class Refusal(NamedTuple):
    reason: str  # a key of REASONS
    fix: Fix
    detail: str = ""  # the router's own words, where they add something

    @property
    def label(self) -> str:
        return _(REASONS[self.reason][0])

    @property
    def advice(self) -> str:
        return f"{_(REASONS[self.reason][1])} {self.detail}".strip()


def fix_for_limit(client: ClientConfig, name: str) -> Fix:
    """Where this limit of a caller is set: on its team if the team's is the one that holds, or else on the client."""
    team = client.team
    attribute = "rates" if name == "rate_limit" else name
    if team and getattr(client, attribute) == getattr(team.member, attribute):
        return Fix(Team, team.id, f"member_{name}")
    return Fix(Client, client.id, name)


def fix_for_credit(provider: ProviderConfig, key: KeyConfig) -> Fix:
    """Where a key's monthly limit is set, which may be on its provider or on another key of its account."""
    if key.limit_set_on is None:
        return Fix(Provider, provider.id, "monthly_limit")
    return Fix(ApiKey, key.limit_set_on, "monthly_limit")

"""How each provider and key is doing, in an operator's words: what, why, and until when."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Case, QuerySet, When
from django.db.models.expressions import Combinable
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from balancer.jobs.forecast import Credit, credits_of_keys
from balancer.models import Breaker
from balancer.storage.loading import provider_config
from bowen.console import display
from providers.adapter import Adapter
from providers.models import ApiKey, Provider
from providers.registry import ADAPTERS

Credits = Mapping[int, Credit]

# Providers in the order in which a search tries them.
IN_TURN: list[str | Combinable] = [
    Case(When(kind__in=[kind for kind, adapter in ADAPTERS.items() if adapter.keyless], then=1), default=0).asc(),
    "priority",
    "name",
]
NO_FREE_CHECK = gettext_noop("This provider has no free check, so testing a key costs one search.")


class State(NamedTuple):
    tone: display.Tone
    label: display.Words
    reason: str = ""
    returns: datetime | None = None

    @property
    def when(self) -> str:
        if not self.returns:
            return ""
        if self.returns <= timezone.now():
            return _("The next search tries it again.")
        return _("It will be tried again at %(time)s.") % {"time": display.moment(self.returns)}

    def html(self) -> SafeString:
        return display.detailed(display.pill(self.tone, self.label), self.reason, self.when)


def credits_by_key() -> Credits:
    return {credit.key.pk: credit for credit in credits_of_keys()}


def with_health(providers: QuerySet[Provider]) -> QuerySet[Provider]:
    return providers.prefetch_related("keys__breaker", "breakers")


def breaker_state(row: Breaker | None) -> State:
    if row is None:
        return State("good", _("Working"))
    if row.held:
        return State("warn", _("Held open"), _("No call goes out until an operator resets it."))
    # A cooldown ends by itself, but a rejection stands until a call succeeds.
    rested = row.standing_until is not None and row.standing_until <= timezone.now()
    if row.standing in (Breaker.Cooldown.INVALID, Breaker.Cooldown.RETIRED):
        return State("bad", row.get_standing_display(), row.standing_reason, row.standing_until)
    if row.standing != Breaker.Cooldown.OK and not rested:
        tone: display.Tone = "warn" if row.standing == Breaker.Cooldown.THROTTLED else "bad"
        return State(tone, row.get_standing_display(), row.standing_reason, row.standing_until)
    if row.state == Breaker.State.OPEN:
        return State("bad", _("Breaker open"), row.reason, row.until)
    if row.state == Breaker.State.HALF_OPEN:
        return State("warn", _("Half-open"), row.reason)
    return State("good", _("Working"))


def key_state(key: ApiKey, credits: Credits) -> State:
    if not key.enabled:
        return State("off", _("Switched off"))
    if not key.provider.enabled:
        return State("off", _("Not in use"), _("Its provider is switched off."))
    state, credit = breaker_state(getattr(key, "breaker", None)), credits.get(key.pk)
    if state.tone == "good" and credit and credit.left == 0:
        return State("bad", _("Out of quota"), _("No credit is left this month."), credit.resets_at)
    return state


def own_breaker(provider: Provider) -> Breaker | None:
    return next((row for row in provider.breakers.all() if row.key_id is None), None)


def provider_state(provider: Provider, credits: Credits) -> State:
    if not provider.enabled:
        return State("off", _("Switched off"))
    if not (adapter := provider.adapter):
        return State("bad", _("Not installed"), _("The plug-in for this kind is missing."))
    if not provider_config(provider, adapter).enabled:
        why = _("The demo calls only its own simulators.") if settings.BOWEN_DEMO else _("BOWEN_KEYLESS is off.")
        return State("off", _("Not in use"), why)
    if (state := breaker_state(own_breaker(provider))).tone != "good" or not adapter.needs_key:
        return state
    keys = [key for key in provider.keys.all() if key.enabled]
    # A throttled key is back in seconds.
    working = sum(key_state(key, credits).tone != "bad" and not is_held(key) for key in keys)
    if not working:
        return State("bad", _("No working key")) if keys else State("warn", _("No key"))
    return state._replace(reason=_("Keys working: %(some)d of %(all)d") % {"some": working, "all": len(keys)})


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
    if not adapter.needs_key:
        return _("It needs no key.")
    if adapter.check_interval is None:
        return _(NO_FREE_CHECK)
    return _("Its keys are checked for free, through its usage endpoint.")


def is_held(key: ApiKey) -> bool:
    return hasattr(key, "breaker") and key.breaker.held

"""What state a provider or key is in, given its settings, its health and its use. It reads no database."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from balancer.backoffice.jobs.stored_text import translated
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.health import StoredHealth, Subject
from balancer.limits.periods import month_at

Tone = Literal["good", "warn", "bad", "off"]

# Every state: its code in the API, its severity, and its label on pages.
CODES: dict[str, tuple[Tone, str]] = {
    "ok": ("good", gettext_noop("Working")),
    "throttled": ("warn", gettext_noop("Throttled")),
    "half_open": ("warn", gettext_noop("Half-open")),
    "open": ("bad", gettext_noop("Breaker open")),
    "held": ("warn", gettext_noop("Held open")),
    "invalid": ("bad", gettext_noop("Rejected")),
    "spent": ("bad", gettext_noop("Out of quota")),
    "at_limit": ("bad", gettext_noop("At its limit")),
    "blocked": ("bad", gettext_noop("Blocked")),
    "retired": ("bad", gettext_noop("Endpoint retired")),
    "no_key": ("warn", gettext_noop("No key")),
    "no_working_key": ("bad", gettext_noop("No working key")),
    "not_loaded": ("bad", gettext_noop("Not loaded")),
    "disabled": ("off", gettext_noop("Switched off")),
    "unused": ("off", gettext_noop("Not in use")),
}


class Condition(NamedTuple):
    """A key's or provider's state, with its reason in the active language."""

    code: str
    reason: str = ""
    returns_at: datetime | None = None

    @property
    def tone(self) -> Tone:
        return CODES[self.code][0]

    @property
    def label(self) -> str:
        return _(CODES[self.code][1])

    @property
    def serves(self) -> bool:
        """Whether searches can use the key or provider. Throttling is brief, and a half-open breaker admits a call."""
        return self.code in ("ok", "throttled", "half_open")


WORKING = Condition("ok")


class ProviderStates(NamedTuple):
    provider: Condition
    keys: Mapping[int, Condition]  # by key id, for enabled keys only


class Facts(NamedTuple):
    health: Mapping[Subject, StoredHealth]
    used: Callable[[str, str], float]  # by scope and the name of a period
    breakers_enabled: bool
    now: float


def states_of(provider: ProviderConfig, facts: Facts) -> ProviderStates:
    own = _of_settings(provider) or of_health(Subject(provider.id, None), facts)
    keys = {key.id: _of_key(provider, key, facts) for key in provider.keys}
    if own.serves:
        return ProviderStates(_with_keys(provider, own, keys), keys)
    unused = Condition("unused", _("Its provider: %(state)s.") % {"state": own.label})
    # Unless the provider is off, a failing key keeps its own state: it will still fail after the provider recovers.
    return ProviderStates(own, {pk: unused if key.serves or own.tone == "off" else key for pk, key in keys.items()})


def of_health(subject: Subject, facts: Facts) -> Condition:
    """The state of a key or provider judged only by its breaker and cooldown, which are what a reset clears."""
    if not (health := facts.health.get(subject)):
        return WORKING
    if health.held:
        return Condition("held", _("No call goes out until an operator resets it."))
    breaker, cooldown = health.breaker, health.cooldown
    # A cooldown ends by itself, but a rejection stands until a call succeeds.
    cooling = cooldown.state != "ok" and (facts.now < cooldown.until or cooldown.state in ("invalid", "retired"))
    is_open = breaker.state != "closed" and facts.breakers_enabled
    if cooling and not (is_open and cooldown.state == "throttled"):
        return Condition(cooldown.state, translated(cooldown.reason), _moment(cooldown.until))
    if is_open:
        return Condition(breaker.state, translated(breaker.reason), _moment(breaker.until * (breaker.state == "open")))
    return WORKING


def not_loaded() -> Condition:
    return Condition("not_loaded", _("Its plug-in is missing, or its stored settings cannot be read."))


def _of_settings(provider: ProviderConfig) -> Condition | None:
    if not provider.loaded or (provider.problems and not provider.keys):
        return not_loaded()
    if provider.forbidden:
        why = _("The demo calls only its own simulators.") if settings.BOWEN_DEMO else _("BOWEN_KEYLESS is off.")
        why = _("BOWEN_REPLAY is set, so every call is answered from a file.") if settings.BOWEN_REPLAY else why
        return Condition("unused", why)
    return None if provider.enabled else Condition("disabled")


def _of_key(provider: ProviderConfig, key: KeyConfig, facts: Facts) -> Condition:
    state = of_health(Subject(provider.id, key.id), facts)
    month = month_at(facts.now, provider.reset_timezone, provider.reset_day)
    if not state.serves or key.monthly_limit is None or facts.used(key.scope, month.name) < key.monthly_limit:
        return state
    if key.limit_set_on is None:
        reason = _("It has reached the monthly limit that is set on its provider: %(limit)s.")
    elif key.limit_set_on != key.id:
        reason = _("It has reached the monthly limit that is set on another key of its account: %(limit)s.")
    else:
        reason = _("It has reached its monthly limit: %(limit)s.")
    return Condition("at_limit", reason % {"limit": f"{key.monthly_limit:,}"}, _moment(month.end))


def _with_keys(provider: ProviderConfig, own: Condition, keys: Mapping[int, Condition]) -> Condition:
    if stand_in := keys.get(0):  # the provider needs no key
        return own if stand_in.serves else stand_in
    if not keys and provider.keys_off:
        return Condition("no_working_key", _("Its keys are all switched off."))
    if not keys:
        return Condition("no_key")
    if not (working := sum(key.serves for key in keys.values())):
        return Condition("no_working_key", ", ".join(dict.fromkeys(key.label for key in keys.values())))
    count = _("Keys working: %(some)d of %(all)d") % {"some": working, "all": len(keys)}
    return own._replace(reason=own.reason or count)


def _moment(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None

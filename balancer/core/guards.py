"""The one list of the settings that are guards, for the YAML file, the admin and the management API.

Leaving a guard out never loosens it: that takes a written value. Each has a test of whether a change loosens it.
"""

from collections.abc import Callable
from typing import Any

from balancer.core.callers import LIMITS
from providers.units import parse_rate

Loosens = Callable[[Any, Any], bool]

_RESTRICTING_DEFAULTS = ("providers", "fallback", "mode", "include_domains", "exclude_domains", "safe_search")


def _changed(old: Any, new: Any) -> bool:
    """For a setting with no stricter direction, such as an address."""
    return bool(old != new)


def _raised(old: Any, new: Any) -> bool:
    return old is not None and (new is None or new > old)


def _switched_on(old: bool, new: bool) -> bool:
    return new and not old


def _switched_off(old: bool, new: bool) -> bool:
    return old and not new


def _faster(old: str, new: str) -> bool:
    return _raised(_calls_a_second(old), _calls_a_second(new))


def _calls_a_second(text: str) -> float | None:
    try:
        rate = parse_rate(text)
    except ValueError:  # a malformed rate lets no call through
        return 0
    return rate.calls / rate.seconds if rate else None


def _lost_an_entry(old: list[Any], new: list[Any]) -> bool:
    return any(entry not in new for entry in old)


def _allows_more(old: list[str], new: list[str]) -> bool:
    """For a list that allows everything while it is empty."""
    return bool(old) and "*" not in old and (not new or not set(new) <= set(old))


def _lost_a_restriction(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """For a client's default fields. Without `providers: [wiki]`, say, its queries would go to a public provider."""
    return any(name in old and old[name] != new.get(name) for name in _RESTRICTING_DEFAULTS)


def _weaker(*strictest_last: str) -> Loosens:
    return lambda old, new: old in strictest_last and new in strictest_last[: strictest_last.index(old)]


_ACTION = _weaker("off", "flag", "redact", "block")
_POLICY: dict[str, Loosens] = {
    "secrets": _ACTION,
    "personal_data": _ACTION,
    "terms": _lost_an_entry,
    "blocked_domains": _lost_an_entry,
    "allowed_domains": _allows_more,
}
_LIMITS: dict[str, Loosens] = {"rate_limit": _faster, **dict.fromkeys(LIMITS, _raised)}

# By the model's name, then the field's. Credentials are listed too, since leaving one out must not lose it.
GUARDS: dict[str, dict[str, Loosens]] = {
    "provider": {
        "enabled": _switched_on,
        "private": _switched_off,
        "trusted": _switched_on,
        "rate_limit": _faster,
        "monthly_limit": _raised,
        "price": _changed,
        **dict.fromkeys(("kind", "base_url", "proxy", "request", "options", "reset_day", "reset_timezone"), _changed),
    },
    "apikey": {"enabled": _switched_on, "account": _changed, "rate_limit": _faster, "monthly_limit": _raised},
    "routingsettings": {"monthly_budget": _raised, "reading_first": _weaker("vendor", "direct")},
    "cachesettings": {"enabled": _switched_on, "shared": _switched_on},
    "rankingsettings": {"url": _changed, "key": _changed, "trusted": _switched_on, "price": _changed},
    "auditsettings": {
        "privacy": _weaker("full", "hashed", "none"),
        "retention_days": _changed,
        "allow_recordings": _switched_on,
    },
    "policysettings": _POLICY,
    "clientpolicy": _POLICY,
    "team": {
        "monthly_budget": _raised,
        "allowed_providers": _allows_more,
        "own_cache": _switched_off,
        **{f"member_{name}": loosens for name, loosens in _LIMITS.items()},
        **_POLICY,
    },
    "client": {
        "enabled": _switched_on,
        "is_admin": _switched_on,
        "team": _changed,
        "expires_at": _raised,
        "allowed_providers": _allows_more,
        "operations": _allows_more,
        "defaults": _lost_a_restriction,
        **_LIMITS,
    },
    "person": {"enabled": _switched_on, "team": _changed},
    "signinsettings": {
        "allowed_groups": _allows_more,
        "teams": _lost_an_entry,
        "default_team": _changed,
        "groups_claim": _changed,
        "subject_claim": _changed,
        "max_age": _raised,
        "password_login": _weaker("all", "superusers"),
    },
    "sink": {"enabled": _switched_on, **dict.fromkeys(("url", "headers", "token"), _changed)},
}


def guards_of(row: Any) -> dict[str, Loosens]:
    """The guards of a model, or of one of its rows."""
    return GUARDS.get(row._meta.model_name, {})


def loosens(row: Any, field: str, value: Any) -> bool:
    """Whether the field is a guard, which this value would loosen."""
    test = guards_of(row).get(field)
    return bool(test and test(getattr(row, field), value))

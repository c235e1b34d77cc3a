"""A policy's hits, in the words of the admin."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from balancer.models.search_log import POLICY_OPTION
from balancer.policy.request_texts import PolicyHit
from bowen.console import display

_RULES = {
    "secrets": _("secrets"),
    "personal_data": _("personal data"),
    "terms": _("terms"),
    "blocked_domains": _("blocked domains"),
    "allowed_domains": _("allowed domains"),
    "domains": _("domains"),
    "operations": _("operations"),
}
_ACTIONS: dict[str, tuple[display.Tone, display.Words]] = {
    "flag": ("info", _("Flagged")),
    "redact": ("warn", _("Redacted")),
    "drop": ("warn", _("Left out")),
    "block": ("bad", _("Blocked")),
}


def shown_hit(hit: PolicyHit) -> dict[str, object]:
    return hit._asdict() | {"rule": _RULES[hit.rule], "action": display.pill(*_ACTIONS[hit.action])}


def hits_in(options: Mapping[str, Any]) -> list[dict[str, object]]:
    """The hits that an audit row's options record."""
    return [shown_hit(PolicyHit(**each)) for each in options.get(POLICY_OPTION, ())]

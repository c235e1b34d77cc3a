"""A search's attempts, laid out on one axis of time."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from bowen.console import display

_ROLES = {
    "rival": _("A hedge to a slow call"),
    "probe": _("A probe of an open breaker"),
    "last_resort": _("A last resort, past an open breaker"),
}


def timeline(attempts: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Adds each bar's layout to attempts in the audit's format. `left` and `width` are whole percentages."""
    spans = [(each.get("started_ms", 0), each.get("latency_ms", 0)) for each in attempts]
    end = max((start + length for start, length in spans), default=0) or 1
    return [
        {
            **attempt,
            "started_ms": start,
            "latency_ms": length,
            "called": attempt["outcome"] != "skipped",
            "tone": display.OUTCOMES.get(attempt["outcome"], ("off",))[0],
            "why": _ROLES.get(attempt.get("role", "")),
            "left": min(99, 100 * start // end),
            "width": 100 * length // end,
        }
        for attempt, (start, length) in zip(attempts, spans, strict=True)
    ]

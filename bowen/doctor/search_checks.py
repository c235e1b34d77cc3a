"""Checks whether each caller's default search would be served. It makes no call."""

from collections.abc import Iterator

from balancer.states.callers import StoredCallers
from balancer.states.refusals import Fix
from balancer.states.sources import StoredStates
from bowen.doctor.result import CheckResult
from providers.models import ApiKey

_REFUSALS_NAMED = 10
_CALLERS_NAMED = 5


def default_searches() -> Iterator[CheckResult]:
    served, refused = StoredCallers(StoredStates()).verdicts
    if not refused:
        yield CheckResult("ok", "search", "Every caller's default search would be served.")
    for refusal, names in sorted(refused.items(), key=lambda each: -len(each[1]))[:_REFUSALS_NAMED]:
        more = f" and {len(names) - _CALLERS_NAMED:,} more" if len(names) > _CALLERS_NAMED else ""
        text = f"A default search is refused for {', '.join(sorted(names)[:_CALLERS_NAMED])}{more}. {refusal.label}."
        yield CheckResult("warn" if served else "FAIL", "search", text, f"{refusal.advice} {_where(refusal.fix)}")


def _where(fix: Fix) -> str:
    if fix == Fix(ApiKey):
        return "`bowen key add tavily` adds one."
    page = f"{fix.model._meta.verbose_name_plural} in the admin"
    return f"See {fix.field}, under {page}." if fix.field else f"See {page}."

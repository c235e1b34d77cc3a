"""Checks of the providers and their keys."""

from collections.abc import Iterator, Sequence

from django.utils import timezone

from balancer.core.config import ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.jobs.checks import check_keys
from balancer.jobs.forecast import credits_of_keys
from balancer.models import Breaker
from balancer.pipeline import search
from balancer.storage.loading import load_config
from bowen.doctor.result import CheckResult
from bowen.management.base import local_caller, run_async
from providers.errors import Outcome, ProviderError
from providers.models import Provider

_CHECK_THE_WAY = "Check the provider's address and proxy in the admin, and this machine's network."
_RESET = "Reset its breaker in the admin."


def providers() -> Iterator[CheckResult]:
    for row in Provider.objects.filter(enabled=True):
        if not row.adapter:
            fix = "Install the plug-in that supplies it, or delete the provider in the admin."
            yield CheckResult("warn", "providers", f"{row} is of the unknown kind {row.kind}.", fix)
    searchers = _searchers()
    for each in searchers:
        if not each.keys:
            yield CheckResult("warn", "providers", f"{each.name} has no key.", f"Run `bowen key add {each.name}`.")
    ready, add_one = [each for each in searchers if each.keys], "Run `bowen key add tavily`, or add a key in the admin."
    out = {row.key_id or row.provider.name for row in _troubled() if row.held or row.standing != Breaker.Cooldown.OK}
    usable = [each for each in ready if each.name not in out and any(key.id not in out for key in each.keys)]
    if not usable:
        yield CheckResult("FAIL", "providers", "No provider can serve a search.", add_one)
    elif all(each.adapter.keyless for each in usable):
        yield CheckResult("warn", "providers", "Only the keyless engines can serve, and they block heavy use.", add_one)
    else:
        yield CheckResult("ok", "providers", ", ".join(each.name for each in usable))


def keys() -> Iterator[CheckResult]:
    results = [CheckResult("warn", "keys" if row.key else "providers", *_trouble(row)) for row in _troubled()]
    credits = [credit for credit in credits_of_keys() if credit.key.provider.enabled]
    for credit in credits:
        if credit.runs_out_at:
            text = f"{credit.key} runs out on {credit.runs_out_at:%Y-%m-%d}, at this month's pace."
            results.append(CheckResult("warn", "keys", text, "Add a key, or raise its plan or monthly limit."))
    yield from results
    if credits and not any(result.area == "keys" for result in results):
        yield CheckResult("ok", "keys", f"{len(credits)} in use, and none known to be rejected or spent.")


def live_calls() -> Iterator[CheckResult]:
    ready = [each for each in _searchers() if each.keys]
    free = [each for each in ready if each.adapter.check_interval is not None and all(key.id for key in each.keys)]
    for provider, key, _, result in check_keys([(each, key) for each in free for key in each.keys]):
        if isinstance(result, ProviderError):
            fix = _fix(result.outcome, f"`bowen key revoke {key.id}`")
            yield CheckResult("FAIL", "live", f"{provider.name} {key.mask}: {result.outcome} ({result.message})", fix)
        else:
            left = "" if result.remaining is None else f", with {result.remaining:,.0f} credits left"
            yield CheckResult("ok", "live", f"{provider.name} {key.mask} is accepted{left}.")
    if others := [each for each in ready if each not in free]:
        yield from run_async(_search_each(others))


async def _search_each(searchers: Sequence[ProviderConfig]) -> list[CheckResult]:
    results = []
    async with Gateway() as gateway:
        for each in searchers:
            fields = {"query": "ocean tides", "providers": [each.name], "fallback": False, "cache": False}
            try:
                reply = await search(gateway, parse(SearchRequest, fields), local_caller(gateway, "doctor"))
            except SearchError as error:
                fix = _fix(error.attempts[-1].outcome if error.attempts else None, "`bowen key revoke ID`")
                results.append(CheckResult("FAIL", "live", f"{each.name}: {error.message}", fix))
            else:
                results.append(CheckResult("ok", "live", f"{each.name} served a search in {reply.latency_ms} ms."))
    return results


def _searchers() -> list[ProviderConfig]:
    return [each for each in load_config().providers if each.enabled and each.adapter.operations & {"search", "answer"}]


def _troubled() -> list[Breaker]:
    """The breakers of what is switched on but out of use. A finished cooldown or a throttle does not count."""
    rows = Breaker.objects.select_related("provider", "key__provider").filter(provider__enabled=True)
    troubled = []
    for row in rows.exclude(key__enabled=False):
        over = row.standing != "invalid" and row.standing_until and row.standing_until <= timezone.now()
        if over or row.standing == Breaker.Cooldown.THROTTLED:
            row.standing = Breaker.Cooldown.OK
        if row.held or row.standing != Breaker.Cooldown.OK or row.state != Breaker.State.CLOSED:
            troubled.append(row)
    return troubled


def _trouble(row: Breaker) -> tuple[str, str]:
    if row.held:
        return f"{row} is held open by an operator.", _RESET
    if row.standing != Breaker.Cooldown.OK:
        text = f"{row}: {row.get_standing_display().lower()} ({row.standing_reason})"
        return text, _fix(row.standing, f"`bowen key revoke {row.key_id}`")
    return f"{row} has an open breaker ({row.reason})", _CHECK_THE_WAY


def _fix(outcome: str | None, revoke: str) -> str:
    fixes: dict[str | None, str] = {
        Outcome.INVALID: f"Add a working key with `bowen key add`, and remove this one with {revoke}.",
        Outcome.SPENT: "Add credit or another key, or wait for the reset.",
        Outcome.THROTTLED: "Try again later, or set the provider's rate limit.",
        Outcome.BLOCKED: "Wait for the block to lift, or add a keyed provider.",
        Outcome.RETIRED: "Switch this provider off in the admin.",
        Outcome.SKIPPED: "Mend what is said of its keys and breaker below.",
    }
    return fixes.get(outcome, _CHECK_THE_WAY)

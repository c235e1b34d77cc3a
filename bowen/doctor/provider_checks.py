"""Checks of the providers and their keys, and of whether they would serve each caller's default search."""

from collections.abc import Iterator, Sequence

from balancer.backoffice.jobs.checks import check_keys
from balancer.backoffice.jobs.forecast import credits_of_keys
from balancer.core.config import ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from balancer.core.trials import DOCTOR
from balancer.gateway import Gateway
from balancer.pipeline import search
from balancer.routing.prices import ruled_out
from balancer.states.callers import StoredCallers
from balancer.states.refusals import Fix
from balancer.states.rules import Condition
from balancer.states.sources import StoredStates
from balancer.storage.clients import load_clients
from balancer.storage.loading import load_config
from balancer.trial import try_provider
from bowen.doctor.result import CheckResult
from bowen.management.base import local_caller, run_async
from providers.errors import ProviderError
from providers.models import ApiKey, Provider

_CHECK_THE_WAY = "Check the provider's address and proxy in the admin, and this machine's network."
_CHECK_THE_MODEL = "Check that its server runs at its base_url, has the first of its models, and takes its key, if any."
_QUERY = "ocean tides"
_REFUSALS_NAMED = 10
_CALLERS_NAMED = 5


def providers() -> Iterator[CheckResult]:
    states, usable = StoredStates(), {}
    for row in Provider.objects.all():
        state, adapter = states.of(row), row.adapter
        if not adapter and row.enabled:
            fix = "Install the plug-in that supplies it, or delete the provider in the admin."
            yield CheckResult("warn", "providers", f"{row} is of the unknown kind {row.kind}.", fix)
        elif _needs_attention(state):
            yield CheckResult("warn", "providers", _told(row, state), _fix(state.code, provider=row.name))
        elif state.serves and adapter and adapter.operations & {"search", "answer"}:
            usable[row.name] = adapter.role
    if unpriced := ", ".join(ruled_out(load_config(), load_clients())):
        text = f"Calls with a budget pass over what has no price: {unpriced}."
        yield CheckResult("warn", "providers", text, "Set a price for each, 0 if it is free.")
    add_one = "Run `bowen key add tavily`, or add a key in the admin."
    names = ", ".join(usable)
    if usable and "vendor" not in usable.values():
        text = f"Only the keyless engines can serve, and they block heavy use: {names}."
        yield CheckResult("warn", "providers", text, add_one)
    elif usable:
        yield CheckResult("ok", "providers", names)


def keys() -> Iterator[CheckResult]:
    states = StoredStates()
    results = [
        CheckResult("warn", "keys", _told(key, state), _fix(state.code, key.pk))
        for key in ApiKey.objects.select_related("provider")
        if _needs_attention(state := states.of(key))
    ]
    credits = [credit for credit in credits_of_keys() if credit.key.provider.enabled]
    for credit in credits:
        if credit.runs_out_at:
            text = f"{credit.key} runs out on {credit.runs_out_at:%Y-%m-%d}, at this month's pace."
            results.append(CheckResult("warn", "keys", text, "Add a key, or raise its plan or monthly limit."))
    yield from results
    if credits and not results:
        yield CheckResult("ok", "keys", f"{len(credits)} in use, and none known to be rejected or spent.")


def live_calls() -> Iterator[CheckResult]:
    ready = [each for each in _callable_providers() if each.adapter.operations & {"search", "answer"}]
    free = [each for each in ready if each.adapter.check_interval is not None and all(key.id for key in each.keys)]
    for provider, key, _, result in check_keys([(each, key) for each in free for key in each.keys]):
        if isinstance(result, ProviderError):
            fix = _fix(result.outcome, key.id)
            yield CheckResult("FAIL", "live", f"{provider.name} {key.mask}: {result.outcome} ({result.message})", fix)
        else:
            left = "" if result.remaining is None else f", with {result.remaining:,.0f} credits left"
            yield CheckResult("ok", "live", f"{provider.name} {key.mask} is accepted{left}.")
    if others := [each for each in ready if each not in free]:
        yield from run_async(_search_each(others))
    if models := [each for each in _callable_providers() if each.adapter.only_writes]:
        yield from run_async(_ask_each(models))


async def _search_each(searchers: Sequence[ProviderConfig]) -> list[CheckResult]:
    results = []
    async with Gateway() as gateway:
        for each in searchers:
            fields = {"query": _QUERY, "providers": [each.name], "fallback": False, "cache": False}
            try:
                reply = await search(gateway, parse(SearchRequest, fields), local_caller(gateway, DOCTOR))
            except SearchError as error:
                fix = _fix(error.attempts[-1].outcome if error.attempts else None)
                results.append(CheckResult("FAIL", "live", f"{each.name}: {error.message}", fix))
            else:
                results.append(CheckResult("ok", "live", f"{each.name} served a search in {reply.latency_ms} ms."))
    return results


async def _ask_each(models: Sequence[ProviderConfig]) -> list[CheckResult]:
    results = []
    async with Gateway() as gateway:
        for each in models:
            trial = await try_provider(gateway, local_caller(gateway, DOCTOR), each, _QUERY)
            if trial.reply:
                results.append(CheckResult("ok", "live", f"{each.name} wrote a reply in {trial.reply.latency_ms} ms."))
            else:
                results.append(CheckResult("FAIL", "live", f"{each.name}: {trial.error}", _CHECK_THE_MODEL))
    return results


def _callable_providers() -> list[ProviderConfig]:
    return [each for each in load_config().providers if each.enabled and each.keys]


def _needs_attention(state: Condition) -> bool:
    return not state.serves and state.tone != "off"


def _told(row: Provider | ApiKey, state: Condition) -> str:
    return f"{row}: {state.label.lower()}" + (f" ({state.reason.removesuffix('.')})" if state.reason else "")


def _fix(code: str | None, key_id: int | str = "ID", provider: str = "PROVIDER") -> str:
    """Returns the advice to print for `code`, which is a provider's or key's state, or a call's outcome."""
    fixes: dict[str | None, str] = {
        "invalid": f"Add a working key with `bowen key add`, and remove this one with `bowen key revoke {key_id}`.",
        "spent": "Add credit or another key, or wait for the reset.",
        "at_limit": "Raise the monthly limit in the admin, add another key, or wait for the reset.",
        "throttled": "Try again later, or set the provider's rate limit.",
        "blocked": "Wait for the block to lift, or add a keyed provider.",
        "retired": "Switch this provider off in the admin.",
        "held": "Reset its breaker in the admin.",
        "no_key": f"Run `bowen key add {provider}`.",
        "no_working_key": f"Run `bowen key add {provider}`, or fix or switch on one of its keys in the admin.",
        "not_loaded": "Correct it in the admin, or delete it.",
        "skipped": "Fix the problems listed below for its keys and breaker.",
    }
    return fixes.get(code, _CHECK_THE_WAY)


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

"""Health checks. They ask only free usage endpoints, and reach running servers through the database."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

import structlog
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone

from balancer.backoffice.jobs.isolation import isolated
from balancer.backoffice.jobs.stored_text import CHECKS_FAIL, NO_CREDIT, NO_REPLY
from balancer.backoffice.jobs.timing import is_in_the_future, is_older
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.text import complaint
from balancer.limits.periods import month_at
from balancer.models import Alert, Breaker, Heartbeat, KeyCheck, RoutingSettings, Usage
from balancer.models.usage import MICRO
from balancer.storage.loading import provider_config
from balancer.upstream.runtime import build_transport
from providers.errors import Outcome, ProviderError
from providers.models import Provider
from providers.values import Balance

HEARTBEAT = "checks"
LATE_AFTER = timedelta(seconds=60)

_AT_ONCE = 8
_IDLE_AFTER = timedelta(minutes=15)
_KEYS_A_RUN = 64
_OPENED_BY_CHECKS = CHECKS_FAIL % {"cause": ""}

log = structlog.get_logger(__name__)


class Checked(NamedTuple):
    provider: ProviderConfig
    key: KeyConfig
    began: datetime
    result: Balance | ProviderError


def checks_are_late() -> bool:
    return not Heartbeat.objects.filter(job=HEARTBEAT).exclude(is_older("at", LATE_AFTER)).exists()


def check_due_keys() -> None:
    Heartbeat.objects.update_or_create(job=HEARTBEAT, defaults={"at": timezone.now()})
    due = []
    for row in Provider.objects.filter(enabled=True):
        with isolated(f"checks of {row}"):
            due += _due_keys(row)
    if due:
        check_keys(due)


def check_keys(keys: Sequence[tuple[ProviderConfig, KeyConfig]], *, on_request: bool = False) -> list[Checked]:
    """Check these keys now, and store the results. Their adapters must have a usage endpoint.

    `on_request` says that a person asked. Then a key that passes is put back in use even if that was tried lately.
    """
    checked = asyncio.run(_ask_all(keys))
    by_provider = defaultdict(list)
    for each in checked:
        by_provider[each.provider.id].append(each)
        with isolated(f"checks of {each.provider.name}"):
            _judge_key(each, on_request)
    for provider_id, results in by_provider.items():
        _judge_provider(provider_id, results)
    return checked


def _due_keys(row: Provider) -> list[tuple[ProviderConfig, KeyConfig]]:
    adapter = row.adapter
    if adapter is None or adapter.check_interval is None:
        return []
    if not (claimed := _claim(row, timedelta(seconds=max(row.check_interval, adapter.check_interval)))):
        return []
    provider = provider_config(row, adapter)
    return [(provider, key) for key in provider.keys if provider.enabled and key.id in claimed]


def _claim(provider: Provider, interval: timedelta) -> set[int]:
    """Claims the keys that are due a check. Each claim is one update, so only one node checks a key."""
    now, keys = timezone.now(), provider.keys.filter(enabled=True)
    if unchecked := [KeyCheck(key=key) for key in keys.filter(last_check=None)]:
        KeyCheck.objects.bulk_create(unchecked, ignore_conflicts=True)
    due = KeyCheck.objects.filter(is_older("checked_at", interval))
    oldest = list(due.filter(key__in=keys).order_by("checked_at").values_list("pk", flat=True)[:_KEYS_A_RUN])
    return {pk for pk in oldest if due.filter(pk=pk).update(checked_at=now)}


async def _ask_all(keys: Sequence[tuple[ProviderConfig, KeyConfig]]) -> list[Checked]:
    transport, room = build_transport(), asyncio.Semaphore(_AT_ONCE)

    async def ask(provider: ProviderConfig, key: KeyConfig) -> Checked:
        began = timezone.now()
        result: Balance | ProviderError
        try:
            async with room, asyncio.timeout(provider.timeout):
                result = await provider.adapter.check(
                    key.endpoint, partial(transport.send, proxy=provider.proxy, secret=key.endpoint.key)
                )
            if not isinstance(result, Balance):
                raise TypeError
        except TimeoutError:
            result = ProviderError(Outcome.TIMEOUT, NO_REPLY % {"seconds": f"{provider.timeout:g}"})
        except ProviderError as error:
            result = ProviderError(error.outcome, complaint(error.message, key.endpoint.key))
        except Exception as error:  # an adapter's bug says nothing of the key, or of the provider's searches
            log.error("The adapter failed in a check", provider=provider.name, cause=type(error).__name__)
            result = ProviderError(Outcome.REFUSED, f"the adapter failed ({type(error).__name__})")
        return Checked(provider, key, began, result)

    try:
        return await asyncio.gather(*(ask(provider, key) for provider, key in keys))
    finally:
        await transport.close()


@transaction.atomic
def _judge_key(checked: Checked, on_request: bool) -> None:
    row = Breaker.objects.select_for_update().filter(key_id=checked.key.id).order_by("pk").first()
    if row is None:
        return
    record, _ = KeyCheck.objects.get_or_create(key_id=checked.key.id)
    record.checked_at, result, before = timezone.now(), checked.result, (row.cooldown, row.state)
    # A search that failed after the check began is newer evidence than the check.
    if row.cooldown_changed_at <= checked.began or is_in_the_future(row.cooldown_changed_at):
        _set_cooldown(row, record, checked, on_request)
    record.error = result.message if isinstance(result, ProviderError) else ""
    if isinstance(result, Balance):
        record.remaining, record.resets_at = result.remaining, result.resets_at
        _sync_quota(checked, result)
        _revive_if_idle(row)
    record.save()
    if (row.cooldown, row.state) != before or (on_request and row.announced):
        row.save(call_succeeded=isinstance(result, Balance))


def _set_cooldown(row: Breaker, record: KeyCheck, checked: Checked, on_request: bool) -> None:
    provider, result, now = checked.provider, checked.result, timezone.now()
    reset = datetime.fromtimestamp(month_at(now.timestamp(), provider.reset_timezone, provider.reset_day).end, UTC)
    if isinstance(result, ProviderError):
        if result.outcome is Outcome.INVALID:
            row.set_cooldown(Breaker.Cooldown.INVALID, result.message, now + timedelta(hours=1))
        elif result.outcome is Outcome.SPENT:
            row.set_cooldown(Breaker.Cooldown.SPENT, result.message, reset)
        return
    if record.revived_with != result.remaining:
        record.revived_with = None
    if result.remaining is not None and result.remaining <= 0:
        until = result.resets_at if result.resets_at and result.resets_at > now else reset
        row.set_cooldown(Breaker.Cooldown.SPENT, NO_CREDIT, until)
    elif row.cooldown == Breaker.Cooldown.INVALID:
        # A key that is not allowed to search still passes every check. Re-enabling it each time would alert
        # endlessly, so wait a day, unless a person asked or the previous check failed.
        lately = Alert.objects.filter(
            event=Alert.Event.KEY_BACK, subject=str(row), created_at__gt=now - timedelta(days=1)
        )
        if on_request or record.error or not lately.exists():
            row.set_cooldown(Breaker.Cooldown.OK)
    elif row.cooldown == Breaker.Cooldown.SPENT and (
        result.remaining != record.revived_with or (on_request and result.remaining)
    ):
        record.revived_with = result.remaining
        row.set_cooldown(Breaker.Cooldown.OK)


def _sync_quota(checked: Checked, balance: Balance) -> None:
    """Raises the key's stored usage to what the provider reports, so that credits spent outside Bowen count too."""
    provider = checked.provider
    period = month_at(checked.began.timestamp(), provider.reset_timezone, provider.reset_day)
    # Just after a reset, a lagging endpoint still reports last month.
    if balance.used and checked.began.timestamp() - period.start > 3600:
        row, _ = Usage.objects.get_or_create(scope=checked.key.scope, period=period.name)
        used = round(balance.used * MICRO)
        # Measured against `drawn`, which already covers what running processes have spent but not yet stored.
        Usage.objects.filter(pk=row.pk, drawn__lt=used).update(
            used=Greatest(F("used") + used - F("drawn"), 0), drawn=used
        )


@transaction.atomic
def _judge_provider(provider_id: int, results: list[Checked]) -> None:
    row = Breaker.objects.select_for_update().filter(provider_id=provider_id, key=None).order_by("pk").first()
    errors = [each.result for each in results if isinstance(each.result, ProviderError)]
    outages = [error for error in errors if error.outcome in (Outcome.OUTAGE, Outcome.TIMEOUT)]
    if row is None:
        return
    before, routing = (row.state, row.failed_checks), RoutingSettings.load()
    if len(errors) < len(results):
        row.failed_checks = 0
        _revive_if_idle(row)
    elif len(outages) == len(results):
        row.failed_checks += 1
        # Open only when the count first reaches the threshold, so that a breaker closed by searches stays closed.
        if row.failed_checks == row.provider.check_failure_threshold and routing.breaker_enabled:
            until = timezone.now() + timedelta(seconds=routing.cooldown)
            row.set_state(Breaker.State.OPEN, _OPENED_BY_CHECKS + outages[0].message, until)
    if (row.state, row.failed_checks) != before:
        row.save(call_succeeded=len(errors) < len(results))


def _revive_if_idle(row: Breaker) -> None:
    """Closes the breaker after a passing check, if checks opened it or no search has probed it lately.

    A usage endpoint can be up while search is down, so searches that are probing the breaker decide it.
    """
    unprobed = row.until is None or row.until <= timezone.now() - _IDLE_AFTER
    if row.state != Breaker.State.CLOSED and (unprobed or row.reason.startswith(_OPENED_BY_CHECKS)):
        row.set_state(Breaker.State.CLOSED)

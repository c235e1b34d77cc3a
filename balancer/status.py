"""Builds this process's reports for /health, /status and the monitor page. They contain no search queries or keys."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from django.db import Error

from balancer.core import faults, metrics
from balancer.core.callers import ClientConfig
from balancer.gateway import Gateway
from balancer.limits.clients import budgets, quotas
from balancer.states.judge import Judge
from balancer.states.sources import live_facts, live_states

VERSION = version("bowen")

_USAGE_TIMEOUT = 1.0


def health(gateway: Gateway, *, detailed: bool) -> dict[str, Any]:
    providers = [pool.config for pool in gateway.pools.offering("search", "answer")]
    report: dict[str, Any] = {"status": "ok", "providerCount": len(providers)}
    if detailed:
        report["providers"] = [{"name": each.name, "timeoutMs": round(each.timeout * 1000)} for each in providers]
    return report


def not_ready(gateway: Gateway) -> str:
    """Why searches should go to another node, or ""."""
    if gateway.draining:
        return "Bowen is shutting down."
    if refusal := gateway.refusal():
        return refusal.message
    return (
        "" if gateway.replay_file is not None or gateway.pools.ready("search", "answer") else "No provider is set up."
    )


async def default_search(gateway: Gateway, client: ClientConfig) -> dict[str, Any]:
    """Whether this caller's default search would be served, and why not. It makes no call."""
    if error := gateway.refusal():
        return {"served": False, "reason": error.code.value, "message": error.message}
    now = gateway.runtime.clock()
    limits = (*quotas(client, now), *budgets(client, gateway.config, now))
    meters, stored = [each.meter for each in limits if each.meter.limit is not None], {}
    if meters and "database" not in gateway.degraded():
        with suppress(Error, TimeoutError):  # memory knows only the counts that this process has drawn from
            totals = await asyncio.wait_for(gateway.runtime.ledger.totals(meters), _USAGE_TIMEOUT)
            stored = {meter.name: total for meter, total in zip(meters, totals, strict=True)}
    live = live_facts(gateway)
    facts = live._replace(used=lambda *name: stored.get(name, live.used(*name)))
    if refusal := Judge(gateway.config, gateway.pools, facts).refusal(client):
        return {"served": False, "reason": refusal.reason, "message": f"{refusal.label}. {refusal.advice}"}
    return {"served": True, "reason": None, "message": None}


def status(gateway: Gateway) -> dict[str, Any]:
    now, cache, degraded = gateway.runtime.clock(), gateway.cache, gateway.degraded()
    states = live_states(gateway)
    l1_hits, l2_hits, misses = metrics.cache_counts()
    hits, current_faults = l1_hits + l2_hits, faults.current()
    return {
        "status": "degraded" if degraded or current_faults else "ok",
        "degraded": degraded,
        "faults": [
            {
                "kind": fault.kind.value,
                "title": fault.title,
                "detail": fault.detail,
                "since": datetime.fromtimestamp(fault.since, UTC).isoformat(timespec="seconds"),
            }
            for fault in current_faults
        ],
        "version": VERSION,
        "uptime": round(now - gateway.started_at),
        "providers": [
            {
                "name": name,
                "enabled": pool.config.enabled,
                "active_keys": pool.active_keys(now),
                "keyless": not pool.config.adapter.needs_key,
                "usable": states[name].serves,
                "condition": states[name].code,
            }
            for name, pool in gateway.pools.by_name.items()
        ],
        "cache": {
            "l1_hits": l1_hits,
            "l2_hits": l2_hits,
            "misses": misses,
            "hit_rate": round(hits / (hits + misses), 4) if hits else 0.0,
            "items": len(cache),
        },
    }

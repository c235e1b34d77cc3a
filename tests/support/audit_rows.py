"""Audit rows for tests that are about what happens to them afterwards."""

import json

from django.utils import timezone

from balancer.audit.rows import Row, new_id, store_rows


def row(at=None, *, attempts=(), urls=(), **fields):
    moment = (at or timezone.now()).timestamp()
    usual = dict.fromkeys(("end_user", "run", "address", "error"), "")
    usual |= {"id": new_id(moment), "client": "app", "door": "rest", "operation": "search", "query": "tides"}
    usual |= {"options": "{}", "outcome": "ok", "provider": "tavily", "called": ",tavily,", "cached": False}
    usual |= {"result_count": len(urls), "latency_ms": 100, "cost": 0.0, "saved": 0.0}
    return Row(**usual | fields, created_at=moment, attempts=json.dumps(attempts), urls=json.dumps(urls))


def store(count=1, at=None, **fields):
    store_rows(rows := [row(at, **fields) for _ in range(count)])
    return rows

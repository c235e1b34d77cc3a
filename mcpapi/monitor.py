"""The monitor port: a page, /health, /status and the metrics. It shows no query and no key."""

import asyncio
import os
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import Error
from django.template.loader import render_to_string
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from balancer import status
from balancer.backoffice.sinks.lag import publish_lags
from balancer.core import metrics
from balancer.core.callers import ClientConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.gateway import Gateway
from balancer.states.rules import Condition
from mcpapi.asgi import Receive, Scope, Send, method_not_allowed, respond, respond_json
from mcpapi.auth.access import Access

_DATABASE_TIMEOUT = 0.5


def monitor_url() -> str:
    """The URL of this node's monitor port. Empty if it is off, or behind a proxy, where no browser can reach it."""
    return "" if settings.BOWEN_PUBLIC_URL else os.environ.get("BOWEN_OWN_MONITOR", "")


class Monitor:
    def __init__(self, metrics_path: str, admin_url: str) -> None:
        self._metrics_path, self._admin_url = metrics_path, admin_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD"):
            raise method_not_allowed("GET")
        gateway, path = Access.of(scope).gateway, scope["path"].removeprefix(scope["root_path"]).rstrip("/")
        if path == self._metrics_path.rstrip("/"):
            with suppress(Error, TimeoutError):  # the other metrics matter most while the database is unavailable
                await asyncio.wait_for(gateway.database.run(publish_lags), _DATABASE_TIMEOUT)
            text = await asyncio.to_thread(generate_latest, metrics.registry())
            await respond(send, 200, text, CONTENT_TYPE_LATEST)
        elif path == "/health":
            await respond_json(send, 200, status.health(gateway, detailed=True))
        elif path == "/status":
            await respond_json(send, 200, await _report(gateway))
        elif path == "":
            await respond(send, 200, self._page(await _report(gateway)).encode(), "text/html; charset=utf-8")
        else:
            raise SearchError(
                404, ErrorCode.NOT_FOUND, f"This port serves /, /health, /status and {self._metrics_path}."
            )

    def _page(self, report: dict[str, Any]) -> str:
        percent = report["cache"]["hit_rate"] * 100
        return render_to_string(
            "bowen/monitor.html",
            {
                **report,
                "providers": [each | {"state": Condition(each["condition"])} for each in report["providers"]],
                "enabled_count": sum(each["enabled"] for each in report["providers"]),
                "key_count": sum(each["active_keys"] for each in report["providers"] if each["enabled"]),
                "percent": percent,
                "tone": "green" if percent >= 50 else "amber" if percent >= 20 else "red",
                "admin_url": self._admin_url,
                "metrics_path": self._metrics_path,
            },
        )


async def _report(gateway: Gateway) -> dict[str, Any]:
    """This port has no caller, so the search that is judged is that of a client with no settings of its own."""
    return status.status(gateway) | {"search": await status.default_search(gateway, ClientConfig(""))}

"""The entry point for your own ASGI server. Only `bowen serve` also drains and runs the checks."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack

import django

from mcpapi.asgi import App, Receive, Scope, Send

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bowen.settings")
django.setup(set_prefix=False)

from balancer.gateway import Gateway  # noqa: E402
from bowen.application import build_application  # noqa: E402
from bowen.bootstrap import prepare  # noqa: E402

_started: "asyncio.Future[App] | None" = None
_running = AsyncExitStack()  # closing it stops the gateway, which saves the usage not yet stored


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    global _started
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["type"] == "http":
        # daphne sends no lifespan events, so the first request starts the gateway. After a failure, the next one does.
        if _started is None or (_started.done() and (_started.cancelled() or _started.exception())):
            _started = asyncio.ensure_future(_start())
        await (await asyncio.shield(_started))(scope, receive, send)


async def _start() -> App:
    await asyncio.to_thread(prepare)
    gateway = await _running.enter_async_context(Gateway())
    if "daphne.server" in sys.modules:
        _stop_with_daphne()
    # The server's listening address is unknown here, so `BOWEN_ANONYMOUS=local` allows nobody.
    return build_application(gateway, on_loopback=False)


async def _lifespan(receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await _running.aclose()
    await send({"type": "lifespan.shutdown.complete"})


def _stop_with_daphne() -> None:
    from twisted.internet import defer, reactor

    def stop() -> "defer.Deferred[None]":
        return defer.Deferred.fromFuture(asyncio.ensure_future(_running.aclose()))

    reactor.addSystemEventTrigger("before", "shutdown", stop)  # type: ignore[arg-type]

"""For running under an ASGI server of your own. `bowen serve` also drains, limits bodies and runs the checks."""

import asyncio
import os

import django

from mcpapi.asgi import App, Receive, Scope, Send

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bowen.settings")
django.setup(set_prefix=False)

from balancer.gateway import Gateway  # noqa: E402
from bowen.application import build_application  # noqa: E402
from bowen.bootstrap import prepare  # noqa: E402

_started: "asyncio.Future[App] | None" = None


async def _start() -> App:
    await asyncio.to_thread(prepare)
    # It cannot know where its server listens, so `BOWEN_ANONYMOUS=local` allows nobody.
    return build_application(await Gateway().__aenter__(), on_loopback=False)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    global _started  # daphne sends no lifespan events, so the first request starts the gateway
    if scope["type"] == "http":
        _started = _started or asyncio.ensure_future(_start())
        await (await asyncio.shield(_started))(scope, receive, send)

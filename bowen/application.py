"""The ASGI application: the guard, then the lean routes, then Django."""

import asyncio

from django.core.handlers.asgi import ASGIHandler

from balancer.gateway import Gateway
from mcpapi.asgi import App, Receive, Scope, Send
from mcpapi.middleware import Guard
from mcpapi.routes import router


class _Django:
    """Django's handler, built on first use, so that a node that only searches never loads the admin."""

    def __init__(self) -> None:
        self._handler: asyncio.Future[ASGIHandler] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._handler = self._handler or asyncio.ensure_future(asyncio.to_thread(ASGIHandler))
        handler = await asyncio.shield(self._handler)
        await handler(scope, receive, send)  # type: ignore[arg-type]


def build_application(gateway: Gateway, *, on_loopback: bool) -> App:
    return Guard(router(_Django()), gateway, on_loopback=on_loopback)

"""The ASGI application: the middleware, then the routes that skip Django's handler, then Django."""

import asyncio

from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.http.request import split_domain_port

from balancer.gateway import Gateway
from balancer.limits.concurrency import FairLimit
from fairshare.semaphore import FairSemaphore
from mcpapi.asgi import App, Receive, Scope, Send, read_body, replaying
from mcpapi.auth.access import Access
from mcpapi.entry.middleware import Guard
from mcpapi.routes import router

MAX_VIEWS_RUNNING = 32
MAX_VIEWS_ADMITTED = 500


class _Request(ASGIRequest):
    def get_host(self) -> str:
        """Also takes a name with an underscore, which Django refuses and Compose services often have."""
        host: str = self.META.get("HTTP_HOST", "")
        return host if split_domain_port(host.replace("_", "-"))[0] else super().get_host()


class _Handler(ASGIHandler):
    request_class = _Request


class _Django:
    """Runs Django's handler, for the admin and the management API.

    Each running view takes a thread and a database connection, so few run at once. The handler is built on first use,
    so that a node that only searches never loads the admin's middleware and files.
    """

    def __init__(self) -> None:
        self._handler: asyncio.Future[ASGIHandler] | None = None
        self._admitted = FairLimit(MAX_VIEWS_ADMITTED, "admin and management requests in progress")
        self._running = FairSemaphore(MAX_VIEWS_RUNNING)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await read_body(receive)  # read first, so that a slow upload does not hold a concurrency slot
        self._handler = self._handler or asyncio.ensure_future(asyncio.to_thread(_Handler))
        sender = Access.of(scope).sender().name
        with self._admitted.held(sender):
            handler = await asyncio.shield(self._handler)
            await self._running.acquire(sender, 1)
            try:
                await handler(scope, replaying(body, receive), send)  # type: ignore[arg-type]
            finally:
                self._running.release(sender, 1)


def build_application(gateway: Gateway, *, on_loopback: bool) -> App:
    return Guard(router(_Django()), gateway, on_loopback=on_loopback)

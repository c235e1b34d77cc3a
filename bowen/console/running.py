"""Gives admin views access to the gateway that runs in this process, and to its address."""

from collections.abc import Callable
from typing import TypeVar, cast

from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from django.urls import get_script_prefix

from balancer.core.callers import Caller
from balancer.gateway import Gateway
from balancer.models.client import CONSOLE
from mcpapi.auth.access import Access

T = TypeVar("T")

CLIENT = CONSOLE


def gateway_of(request: HttpRequest) -> Gateway:
    return _access(request).gateway


def read_live(request: HttpRequest, read: Callable[[Gateway], T]) -> T:
    """Returns `read(gateway)`, run on the event loop. Views run in threads, but the loop owns the gateway's state."""

    async def on_the_loop() -> T:
        return read(gateway_of(request))

    return async_to_sync(on_the_loop)()


def caller_of(request: HttpRequest, interface: str) -> Caller:
    """The Caller for a search made from the admin: the `console` client, with the logged-in user as end user."""
    access = _access(request)
    return Caller(access.gateway.clients.named(CLIENT), interface, request.user.get_username(), address=access.address)


def public_url(request: HttpRequest) -> str:
    """The address at which others reach this Bowen, with no slash at its end."""
    return settings.BOWEN_PUBLIC_URL or request.build_absolute_uri(get_script_prefix()).rstrip("/")


def sso_callback_url(request: HttpRequest) -> str:
    return f"{public_url(request)}/sso/callback/"


def _access(request: HttpRequest) -> Access:
    return Access.of(dict(cast(ASGIRequest, request).scope))
